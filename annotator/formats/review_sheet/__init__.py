"""The sheet in which names are decided, as CSV or XLSX."""
