"""Removing documents, scans, runs, imports and corpora; restoring them; and purging them."""
