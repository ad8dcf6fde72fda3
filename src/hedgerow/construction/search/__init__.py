"""Distances between points, and the search for neighbours."""
