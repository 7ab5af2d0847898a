"""Typed functions as routes: decoding, limits, errors and OpenAPI, written once."""
