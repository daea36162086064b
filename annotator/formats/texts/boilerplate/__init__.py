"""Telling a text from what surrounds it: headings, page numbers, indexes and the like. When in doubt, it is text."""
