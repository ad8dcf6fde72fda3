"""The default method for tables: gaps first, then segments. `stages.py` runs it."""
