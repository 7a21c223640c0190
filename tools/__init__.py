"""Helpers for developing this repository. None of this is packaged."""
