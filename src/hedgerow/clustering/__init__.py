"""Which rows or nodes belong together."""
