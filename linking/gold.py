"""Gold files for `benchmark`: PubTator, and JSON Lines with a passage and its labels on each line."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from linking.benchmark import GoldPassage
from linking.benchmark import documents_of as documents_of
from linking.pubtator import concept_ids, read_pubtator
from linking.scoring import Labelled
from ontology.decoding import decode
from ontology.errors import InputError


def read_gold(path: Path) -> list[GoldPassage]:
    data = path.read_bytes()
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path.name} is a damaged or cut-off gzip file.") from error
    text = decode(data, path.name)
    return _json_lines(text, path.name) if text.lstrip().startswith(("{", "[")) else _pubtator(text, path.name)


def _pubtator(text: str, name: str) -> list[GoldPassage]:
    return [
        GoldPassage(
            document.id,
            document.id,
            document.text,
            tuple(
                Labelled(m.start, m.end, m.concepts, unsure=m.unsure, text=m.text, type=m.type)
                for m in document.mentions
            ),
        )
        for document in read_pubtator(text, name)
    ]


def _json_lines(text: str, name: str) -> list[GoldPassage]:
    """A passage that is repeated under its document and line is kept once, as it first stood."""
    passages: dict[object, GoldPassage] = {}
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), start=1):
        if line.strip():
            try:
                row = json.loads(line)
                passage = _passage(row, number)
                passages.setdefault((passage.document, _line(row, passage.name, number), passage.text), passage)
            except (json.JSONDecodeError, RecursionError) as error:
                raise InputError(f"{name}, line {number}: this is not one whole JSON object.") from error
            except InputError as error:
                raise InputError(f"{name}, line {number}: {error}") from error
    return list(passages.values())


def _line(row: dict[str, Any], title: str, number: int) -> str:
    if "document" in row:
        return str(row.get("line", number))
    return title.rpartition("_line_")[2] if "_line_" in title else f"row {number}"


def _passage(row: Any, number: int) -> GoldPassage:
    labels = row.get("mentions", row.get("entities")) if isinstance(row, dict) else None
    if not isinstance(labels, list) or not isinstance(row.get("text"), str):
        raise InputError('a gold passage needs a "text" and a list of "mentions".')
    title = str(row.get("title") or row.get("id", f"line {number}"))
    document = str(row.get("document") or title.rpartition("_line_")[0] or title)
    return GoldPassage(document, title, row["text"], tuple(_labelled(label, row["text"]) for label in labels))


def _labelled(label: Any, text: str) -> Any:
    if not isinstance(label, dict) or not all(type(label.get(key)) is int for key in ("start", "end")):
        raise InputError('a mention needs whole numbers for "start" and "end".')
    start, end = label["start"], label["end"]
    if not 0 <= start < end <= len(text):
        raise InputError(f"{start} to {end} is no span in a text of {len(text)} characters.")
    if label.get("text", text[start:end]) != text[start:end]:
        raise InputError(f"a mention quotes {label['text']!r}, but {start} to {end} reads {text[start:end]!r}.")
    if "concepts" not in label and "concept" not in label:
        raise InputError(f'the mention {text[start:end]!r} needs "concepts", even if the list is empty.')
    concepts = label.get("concepts") or label.get("concept") or []
    concepts = concepts if isinstance(concepts, list) else [concepts]
    if not all(isinstance(concept, str) for concept in concepts):
        raise InputError(f"the concepts of {text[start:end]!r} are not all ids.")
    historical, optional, unsure, broader = (
        _mark(label, key) for key in ("historical", "optional", "unsure", "broader")
    )
    historical = historical or label.get("flag") in ("historical", "obsolete")
    kind = str(label.get("type") or "")
    return Labelled(start, end, concept_ids(concepts), historical, optional, unsure, broader, text[start:end], kind)


def _mark(label: dict[str, Any], key: str) -> bool:
    if label.get(key) not in (True, False, None):
        raise InputError(f'"{key}" is {label[key]!r}, and should be true or false.')
    return bool(label.get(key))
