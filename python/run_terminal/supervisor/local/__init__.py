"""A run in the process that does its work."""
