"""Table files, one module a format. Each gives a Grid of cells as they came."""
