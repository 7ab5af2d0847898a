"""Joint layouts, and the files in which users bring their data."""
