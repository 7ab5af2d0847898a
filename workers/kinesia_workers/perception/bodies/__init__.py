"""Finding people. `pipeline` is the way in, and the other modules are its stages."""
