"""From a table to scaled points and their coordinates."""
