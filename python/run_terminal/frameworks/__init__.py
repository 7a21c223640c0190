"""`follow` for agent frameworks and providers' clients. Each module loads only its own."""
