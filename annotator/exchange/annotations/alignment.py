"""Finding a file's passages among the stored ones. A stored text never changes, so the file's spans move to fit it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from annotator.exchange.texts.storing import compare
from annotator.formats.annotations.parsing import at
from annotator.formats.annotations.records import AnnotatedPassage, Entity
from annotator.formats.annotations.tally import Tally
from annotator.formats.records import DocumentRecord, PassageRecord
from annotator.models import Corpus
from ontology.errors import InputError

# Formats that can't hold a line break or a control character write a space.
INK = re.compile(r"[^\s\0-\x1f\ufffe\uffff]")

Passages = list[AnnotatedPassage]


def place(corpus: Corpus, documents: Sequence[Passages], tally: Tally, by_text: bool) -> list[Passages]:
    """The same documents under their stored names, lines and texts. `by_text` finds strangers by their text alone."""
    names = {name for document in documents for name in _names(document)}
    stored: dict[str, dict[int, str]] = defaultdict(dict)
    ids = list(corpus.documents.filter(name__in=names).values_list("pk", flat=True))
    rows = corpus.passages.model.objects.visible().filter(document__in=ids)
    for name, line, text in rows.order_by("line").values_list("document__name", "line", "text"):
        stored[name][line] = text
    placed, strangers = list[Passages](), list[Passages]()
    for document in documents:
        if name := next((name for name in _names(document) if name in stored), ""):
            placed.append(_fitted([_moved(passage, name, passage.line) for passage in document], stored[name], tally))
        else:
            (strangers if by_text else placed).append(document)
    return placed + _found_by_text(corpus, strangers)


def as_record(passages: Passages) -> DocumentRecord:
    details = passages[0].document
    # Where a file gives no offsets, they are those of a text that has these passages on their lines.
    lengths = accumulate((len(passage.text) for passage in passages), initial=0)
    records = tuple(
        PassageRecord(
            p.line, p.text, p.offset if "offset" in p.model_fields_set else max(n + p.line - 1, 0), p.page, p.box
        )
        for p, n in zip(passages, lengths, strict=False)
    )
    date = details.date or (f"{details.year:04}" if details.year else "")
    return DocumentRecord(details.name, records, details.title, date, details.journal, details.pmc_id, details.source)


def _names(document: Passages) -> tuple[str, ...]:
    """brat names every text .txt."""
    name = document[0].document.name
    return name, name.removesuffix(".txt")


def _moved(passage: AnnotatedPassage, name: str, line: int) -> AnnotatedPassage:
    if (name, line) == (passage.document.name, passage.line):
        return passage
    return passage.model_copy(update={"document": passage.document.model_copy(update={"name": name}), "line": line})


def _found_by_text(corpus: Corpus, documents: Sequence[Passages]) -> list[Passages]:
    texts = list({passage.text for document in documents for passage in document})
    places: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for first in range(0, len(texts), 500):
        rows = corpus.passages.visible().filter(text__in=texts[first : first + 500]).order_by("number")
        for text, name, line in rows.values_list("text", "document__name", "line"):
            places[text].append((name, line))
    found = []
    for document in documents:
        if all(len(places[passage.text]) == 1 for passage in document):
            found += [[_moved(passage, *places[passage.text][0])] for passage in document]
        else:
            found.append(document)
    return found


def _fitted(passages: Passages, stored: Mapping[int, str], tally: Tally) -> Passages:
    if all(stored.get(passage.line) == passage.text for passage in passages):
        return passages
    # Votes with a history and decisions hold for their own offsets only.
    may_move = not any(passage.readings for passage in passages)
    same_lines = [passage.line for passage in passages] == list(stored) and all(
        _ink(passage.text) == _ink(stored[passage.line]) for passage in passages
    )
    if may_move and not same_lines and _ink("".join(p.text for p in passages)) == _ink("".join(stored.values())):
        return _recut(passages, stored, tally)
    fitted = []
    for passage in passages:
        text = stored.get(passage.line, passage.text)
        if text != passage.text and not (may_move and _ink(text) == _ink(passage.text)):
            raise _another_text(passage)
        fitted += [passage] if text == passage.text else _recut([passage], {passage.line: text}, tally)
    if compare(as_record(fitted), stored).withheld:
        raise _another_text(fitted[0])
    return fitted


def _another_text(passage: AnnotatedPassage) -> InputError:
    return InputError(
        f"{passage.where}: the corpus has “{passage.document.name}” with another text, and a stored text never "
        "changes; import into another corpus, or rename the document."
    )


def _ink(text: str) -> str:
    return "".join(INK.findall(text))


def _recut(passages: Passages, stored: Mapping[int, str], tally: Tally) -> Passages:
    """The same characters with other spaces, or cut at other places: a span goes where its characters are."""
    texts = list(stored.values())
    spots = [[found.start() for found in INK.finditer(text)] for text in texts]
    firsts = list(accumulate(map(len, spots), initial=0))
    found: list[dict[Any, list[Entity]]] = [defaultdict(list) for _ in texts]
    before = 0
    for passage in passages:
        own = [mark.start() for mark in INK.finditer(passage.text)]
        groups: list[tuple[int | None, Sequence[Entity]]] = [(None, passage.entities or passage.gold or ())]
        for run, entities in [*groups, *passage.suggestions.items()]:
            for entity in entities:
                first, last = (before + bisect_left(own, edge) for edge in entity.span)
                index = bisect_right(firsts, first) - 1
                if first == last or last > firsts[index + 1]:
                    tally.left_out["spans that lie in no one passage of the corpus"] += 1
                elif own == spots[index] and len(passage.text) == len(texts[index]):
                    found[index][run].append(at(entity, texts[index], *entity.span))
                else:
                    start, end = spots[index][first - firsts[index]], spots[index][last - 1 - firsts[index]] + 1
                    found[index][run].append(at(entity, texts[index], start, end))
        before += len(own)
    is_read = all(passage.entities is not None or passage.gold is not None for passage in passages)
    runs = set.intersection(*(set(passage.suggestions) for passage in passages))
    return [
        passages[0].model_copy(
            update={"line": line, "text": text, "gold": None, "entities": tuple(own[None]) if is_read else None}
            | {"suggestions": {run: tuple(own[run]) for run in runs}}
        )
        for (line, text), own in zip(stored.items(), found, strict=True)
    ]
