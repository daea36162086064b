"""Exporting annotations, gold and suggestions."""
