"""Importing annotations."""
