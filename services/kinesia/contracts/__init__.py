"""Request and result types, from which the routes, OpenAPI and the SDK derive."""
