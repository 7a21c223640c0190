"""Runs work under a budget, a watchdog and stops, and gives it one true outcome."""
