"""What historians look up: the names of a concept, and the meanings of a term."""
