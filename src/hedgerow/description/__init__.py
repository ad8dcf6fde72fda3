"""Clusters in the user's own terms: what sets each apart, and how an outcome differs."""
