"""Correcting a count from the readings of a random sample of passages."""
