"""Running jobs of every kind: claiming them, their processes, and what a job is given."""
