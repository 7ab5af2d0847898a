"""The GPU engine. Importing a module here imports torch, but starts no CUDA."""
