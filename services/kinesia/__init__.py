"""The Kinesia service: its contracts, HTTP API, stores and command line."""
