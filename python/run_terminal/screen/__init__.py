"""A chat as its client has it: the messages that it shows, and what it posts (WEB rules)."""
