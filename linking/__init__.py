"""Text in, linked mentions out."""
