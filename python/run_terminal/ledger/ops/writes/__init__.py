"""One module for each kind of write, and the transaction that they share."""
