"""Readers of unannotated texts. `reading.read_documents` is the way in."""
