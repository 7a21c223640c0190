"""Threads, event loops, timers and the log. Nothing here knows what a run is."""
