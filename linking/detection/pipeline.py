"""A trained spaCy pipeline as a further source of mentions."""

import threading
from collections.abc import Iterator

import spacy

from ontology.errors import InputError

PAPERS_PIPELINE = "en_ner_bc5cdr_md"
DISEASE_LABELS = ("DISEASE", "DISORDER", "SYMPTOM", "PROBLEM", "CONDITION", "CANCER", "PATHOLOG", "PHENOTYPE", "ENTITY")
LONGEST_PIECE = 50_000  # characters: spaCy's models need a gigabyte for twice that


def default_pipeline() -> str | None:
    return PAPERS_PIPELINE if spacy.util.is_package(PAPERS_PIPELINE) else None


class Pipeline:
    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = threading.Lock()
        try:
            self._nlp = spacy.load(name)
        except Exception as error:  # spaCy imports whatever package has that name, so anything may be raised
            raise InputError(f"The detector {name} is not an installed spaCy pipeline or a folder with one.") from error
        labels = {label for labels in self._nlp.pipe_labels.values() for label in labels}
        self._disease_labels = {label for label in labels if any(word in label.upper() for word in DISEASE_LABELS)}

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The entities that are diseases; from a pipeline with no such label, all of them."""
        with self._lock, self._nlp.memory_zone():
            return [
                (offset + entity.start_char, offset + entity.end_char)
                for offset, piece in _pieces(text)
                for entity in self._nlp(piece).ents
                if entity.label_ in self._disease_labels or not self._disease_labels
            ]


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(text):
        end = start + LONGEST_PIECE
        if end < len(text):
            end = text.rfind(". ", start, end) + 1 or end
        yield start, text[start:end]
        start = end
