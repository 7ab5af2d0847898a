"""Body pose."""
