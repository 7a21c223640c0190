"""Every decision about a run, as pure functions: no I/O, no clock, no lock and no task."""
