"""Judges a model's reply. Like the contract, it is pure: no I/O, no clock and no framework."""
