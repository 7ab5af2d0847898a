"""Posture from joints: the classifier, and the recipes that train it."""
