"""Posture from joints."""
