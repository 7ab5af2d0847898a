"""Cameras: their records, zones and sources, and what follows from each frame."""
