"""A corpus: its settings, guideline, documents and scans."""
