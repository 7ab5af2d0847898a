"""The Kinesia service: its contracts, HTTP API, stores and command line."""

__version__ = "0.1.0"
