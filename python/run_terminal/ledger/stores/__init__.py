"""The databases, which run named blocks of SQL and know nothing of runs."""
