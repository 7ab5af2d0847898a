"""The events in one person's joints. Each type has a detector, and `detectors` lists them."""
