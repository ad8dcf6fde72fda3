"""Numbers, dates, categories and the uses of columns: fitted once as a Schema, then applied."""
