"""Training, scoring and exporting posture models."""
