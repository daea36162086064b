"""Excluded passages: what a lead left out, what an import took for boilerplate, and putting either back."""
