"""Settling disputes."""
