"""Keeping the garbage collector away from the indexes."""

import gc


def settle() -> None:
    """Call once indexes are built. Or each full collection would walk them for half a second, while saves wait."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
