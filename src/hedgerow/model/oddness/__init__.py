"""How odd a row of a table is. `detector.py` is the table of contents."""
