"""The values that a ledger takes and gives, with no I/O."""
