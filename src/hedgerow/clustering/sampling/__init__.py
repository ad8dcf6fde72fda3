"""Long tables, in memory or in partitions: a sample is clustered, and the rest assigned."""
