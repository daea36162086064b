"""A whole site in one archive, and back."""
