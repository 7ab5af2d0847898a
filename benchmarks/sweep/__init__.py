"""Every route through HTTP, the SDK and the command line: `python -m benchmarks.sweep DATA`."""
