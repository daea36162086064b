"""The detector that asks a trained spaCy model. spaCy takes seconds to import, so each function imports it."""

import json
import re
import threading
import warnings
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from linking.detection.detected import DetectedSpan, SpanSource
from linking.detection.words import TokenizedPassage
from ontology.checksums import files_in, folder_checksum
from ontology.errors import InputError

PAPERS_MODEL = "en_ner_bc5cdr_md"
DISEASE_LABELS = ("DISEASE", "DISORDER", "SYMPTOM", "PROBLEM", "CONDITION", "CANCER", "PATHOLOG", "PHENOTYPE", "ENTITY")
LONGEST_PIECE = 50_000  # characters: spaCy's models need a gigabyte for twice that
LONGEST_CAUSE = 300  # characters


class SpacyDetector:
    def __init__(self, name: str, checksum: str) -> None:
        self.name, self.checksum = name, checksum
        self._lock = threading.Lock()
        self._nlp = _load(name)
        labels = {label for labels in self._nlp.pipe_labels.values() for label in labels}
        self._disease_labels = {label for label in labels if any(word in label.upper() for word in DISEASE_LABELS)}

    def detect(self, passage: TokenizedPassage) -> list[DetectedSpan]:
        places = [passage.words_at(start, end) for start, end in self.entities(passage.text)]
        return [DetectedSpan.found_by(SpanSource.SPACY, *place) for place in places if place]

    def entities(self, text: str) -> list[tuple[int, int]]:
        """The offsets of those that are diseases; from a model with no such label, of all."""
        with self._lock, self._nlp.memory_zone():
            return [
                (offset + entity.start_char, offset + entity.end_char)
                for offset, piece in _pieces(text)
                for entity in self._nlp(piece).ents
                if entity.label_ in self._disease_labels or not self._disease_labels
            ]


_cached_detector = lru_cache(maxsize=1)(SpacyDetector)


def load_spacy_detector(name: str) -> SpacyDetector:
    """By its package's name or its folder. It is loaded again only when its files have changed."""
    return _cached_detector(name, folder_checksum(_folder(name)))


def default_spacy_model() -> str | None:
    import spacy

    return PAPERS_MODEL if spacy.util.is_package(PAPERS_MODEL) else None


def last_written(detector: str | None) -> datetime | None:
    """When the model that `LinkerOptions.detector` names was last written: it knows no gold that came later.

    None for no model, and for the paper's installed one, which was trained on published abstracts.
    """
    if not detector or (detector == PAPERS_MODEL and default_spacy_model()):
        return None
    written = max(path.stat().st_mtime for path in files_in(_folder(detector)))
    return datetime.fromtimestamp(written, UTC)


def _folder(name: str) -> Path:
    """Where its configuration and weights are. A package comes before a folder, as in `spacy.load`."""
    import spacy

    try:
        if spacy.util.is_package(name):
            package = spacy.util.get_package_path(name)
            meta = json.loads((package / "meta.json").read_bytes())
            folder = package / f"{meta['lang']}_{meta['name']}-{meta['version']}"
        else:
            folder = Path(name)
        if (folder / "config.cfg").is_file():
            return folder
    except PermissionError as error:
        raise _failure(name, error) from error
    except Exception as error:  # spaCy imports whatever package has that name, so anything may be raised
        if name == default_spacy_model():
            raise _failure(name, error) from error
    raise InputError(f"The detector {name} is not an installed spaCy pipeline or a folder with one.")


def _load(name: str) -> Any:
    import spacy

    try:
        config = spacy.util.load_config(_folder(name) / "config.cfg")
        with warnings.catch_warnings():
            if name == PAPERS_MODEL:
                # Its last release is for spaCy 3.7, and has a tokenizer pattern that Python warns of.
                warnings.filterwarnings("ignore", r"\[W095\]|Possible set union")
            return spacy.load(name, config=_unquoted_booleans(config))
    except Exception as error:  # A model is a program, and may raise anything.
        raise _failure(name, error) from error


def _unquoted_booleans(section: Mapping[str, Any]) -> dict[str, Any]:
    """Overrides for the settings that scispaCy's pipelines give as "True" or "False", which spaCy 3.8 refuses."""
    overrides: dict[str, Any] = {}
    for key, value in section.items():
        if isinstance(value, Mapping) and (inner := _unquoted_booleans(value)):
            overrides[key] = inner
        elif value in ("True", "False"):
            overrides[key] = value == "True"
    return overrides


def _failure(name: str, error: Exception) -> InputError:
    plain = re.sub(r"\x1b\[[\d;]*m", "", str(error))  # spaCy colours its messages
    cause = " ".join(plain.split())[:LONGEST_CAUSE].rstrip(".") or type(error).__name__
    if name == PAPERS_MODEL:
        cure = f"install it again, or do without it after `pip uninstall {name}`"
    else:
        cure = "install or train it again, or name another"
    return InputError(f"spaCy {version('spacy')} can't load the detector {name} ({cause}); {cure}.")


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(text):
        end = start + LONGEST_PIECE
        if end < len(text):
            end = text.rfind(". ", start, end) + 1 or end
        yield start, text[start:end]
        start = end
