"""Retrieval's mentions for one document, found as they are needed."""

from collections.abc import Iterable, Iterator

from linking.mention import Mention
from linking.records import DocumentText, PassageText
from linking.retrieval import RetrievalLinker


class Proposals:
    """Passages are known by their position. One that fails raises its error each time, and harms no other."""

    def __init__(self, retrieval: RetrievalLinker, document: DocumentText, positions: Iterable[int]) -> None:
        self.document = document
        self._retrieval = retrieval
        self._waiting = sorted(positions, reverse=True)
        self._stream: Iterator[tuple[PassageText, list[Mention]]] | None = None
        self._found: dict[int, list[Mention] | Exception] = {}

    def __getitem__(self, position: int) -> list[Mention]:
        while position not in self._found:
            self._advance()
        if isinstance(found := self._found[position], Exception):
            raise found
        return found

    def _advance(self) -> None:
        passages = self.document.passages
        stream = self._stream or self._retrieval.propose(self.document, {passages[p].id for p in self._waiting})
        self._stream = None  # a generator that has raised is spent
        try:
            self._found[self._waiting[-1]] = next(stream)[1]
            self._stream = stream
        except Exception as error:
            self._found[self._waiting[-1]] = error
        self._waiting.pop()
