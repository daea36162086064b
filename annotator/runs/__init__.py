"""Runs of a linker on stored passages: making them, and looking into them."""
