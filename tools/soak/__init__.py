"""Python and Node supervisors on one ledger, under kills, freezes and restarts; then a check."""
