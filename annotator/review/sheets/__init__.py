"""Term review in a spreadsheet: writing a sheet, and applying what was filled in."""
