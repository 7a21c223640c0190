"""A store of runs that Python and Node processes share, and that never loses a stop."""
