"""The scanned page beside a passage."""
