"""Reads users' files, and explains what is wrong with them."""
