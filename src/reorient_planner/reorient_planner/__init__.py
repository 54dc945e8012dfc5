"""Says which face of an object should touch the table."""
