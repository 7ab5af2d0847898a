"""Taking in a user's own pose network."""
