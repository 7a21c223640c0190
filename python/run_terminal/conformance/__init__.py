"""Judges any implementation against the cases, only through the adapter protocol."""
