"""Training, scoring and exporting hand models."""
