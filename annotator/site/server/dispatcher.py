"""Threads kept for saves, so that no number of slow pages, searches or downloads makes a save queue behind them."""

from typing import Any

from django.urls import reverse
from waitress.task import ThreadedTaskDispatcher

SAVE_THREADS = 4
OTHER_THREADS = 8


class Lanes(ThreadedTaskDispatcher):
    def __init__(self) -> None:
        super().__init__()
        self.set_thread_count(OTHER_THREADS)
        self._save_path = reverse("changes")
        self._saves = ThreadedTaskDispatcher()
        self._saves.set_thread_count(SAVE_THREADS)

    def add_task(self, channel: Any) -> None:
        if getattr(channel.requests[0], "path", "") == self._save_path:  # a malformed request has no path
            self._saves.add_task(channel)
        else:
            super().add_task(channel)

    def shutdown(self, cancel_pending: bool = True, timeout: float = 5) -> bool:
        self._saves.shutdown(cancel_pending, timeout)
        return super().shutdown(cancel_pending, timeout)
