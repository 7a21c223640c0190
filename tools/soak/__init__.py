"""Python and Node supervisors on one ledger, under faults of many kinds; then a check."""
