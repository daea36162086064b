"""Searching a corpus, and counting its terms and concepts."""
