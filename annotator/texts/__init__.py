"""Getting texts and their scans into a corpus."""
