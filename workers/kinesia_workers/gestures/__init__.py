"""Finding and naming body gestures in skeleton sequences."""
