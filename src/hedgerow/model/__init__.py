"""What places new rows: fitted by a task, kept as arrays and JSON, and applied to any table."""
