"""A run as server-sent events (SSE rules). Only `stream` does any I/O."""
