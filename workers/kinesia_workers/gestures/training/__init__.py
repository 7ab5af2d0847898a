"""Training and scoring gesture models."""
