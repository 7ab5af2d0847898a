"""Alerts: `raising` stores those that cameras' reports call for, and `delivery` sends them."""
