"""Finding the spans of a passage that name a disease."""
