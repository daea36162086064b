"""How long work reports on itself, whether a command or a background job runs it."""

from typing import Protocol, TextIO

from tqdm import tqdm


class Progress(Protocol):
    def show(self, task: str, done: int, total: int | None = None) -> None:
        """Call often, and outside transactions: a job that was cancelled stops by raising here."""

    def say(self, message: str) -> None:
        """Tell the user something that they should not miss."""


class Silent:
    def show(self, task: str, done: int, total: int | None = None) -> None:
        pass

    def say(self, message: str) -> None:
        pass


class TerminalProgress:
    """A bar with the time left, for each task that lasts over a second."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._bar: tqdm | None = None

    def show(self, task: str, done: int, total: int | None = None) -> None:
        if self._bar is None or self._bar.desc != task:
            self.close()
            pause = 0.2 if self._stream.isatty() else 5
            self._bar = tqdm(
                desc=task, total=total, initial=done, file=self._stream, delay=1, mininterval=pause, unit=""
            )
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def say(self, message: str) -> None:
        tqdm.write(message, file=self._stream)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
