"""Making and changing categories, and their pages. `annotator.counting.categories` turns one into a query."""
