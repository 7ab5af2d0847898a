"""The HTTP API. Each module that defines a `resource` is served."""
