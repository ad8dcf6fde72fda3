"""The data model, and the numerical tools that every task shares."""
