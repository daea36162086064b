"""Unannotated texts, in every kind of file. `documents.read_documents` is the way in."""
