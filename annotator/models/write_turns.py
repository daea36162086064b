"""SQLite keeps no queue of writers, so short transactions with no gap between them hold up a save as one would."""

import time

from django.db import connection

TURN_SECONDS = 0.3  # for which another's save may have to wait
# A writer that waits for SQLite tries again every 0.1 s. With a shorter pause, it may miss every gap.
PAUSE_SECONDS = 0.12


class WriteTurns:
    """For work that writes in many transactions, one after the other."""

    def __init__(self) -> None:
        self._began = time.monotonic()

    @property
    def is_over(self) -> bool:
        return time.monotonic() - self._began >= TURN_SECONDS

    def let_others_write(self) -> None:
        """Call between transactions. If this turn is over, it pauses and begins the next."""
        if not self.is_over:
            return
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(PAUSE_SECONDS)
        self._began = time.monotonic()
