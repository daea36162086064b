"""Importing texts and annotations, and exporting them. The file formats are in `annotator.formats`."""
