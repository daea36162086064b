"""Finding a file's passages among the stored ones. A stored text never changes, so the file's spans move to fit it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote

from annotator.exchange.texts.comparing import compare
from annotator.formats.annotations.records import AnnotatedPassage
from annotator.formats.annotations.recutting import find_recut, without_spaces
from annotator.formats.records import DocumentRecord, Outline, PassageRecord
from annotator.formats.report import Report
from annotator.models import Corpus, Document, Passage, ReplacedPassage
from annotator.models.passages import PassageQuerySet
from linking.spans import LinkedSpan
from ontology.errors import InputError

DIVIDED = "spans that cross two passages of the corpus, kept as an unsure span in each"

DocumentPassages = list[AnnotatedPassage]  # of one document, by line


def align(
    corpus: Corpus, documents: Sequence[DocumentPassages], report: Report, by_text: bool
) -> list[DocumentPassages]:
    """The same documents under their stored names, lines and texts.

    With `by_text`, those whose names the corpus lacks are looked for by their text.
    """
    names = {name for document in documents for name in _names(document)}
    stored: dict[str, dict[int, str]] = defaultdict(dict)
    for name, line, text in (
        stored_passages(corpus, names).order_by("line").values_list("document__name", "line", "text")
    ):
        stored[name][line] = text
    aligned, unmatched = list[DocumentPassages](), list[DocumentPassages]()
    for document in documents:
        if name := next((name for name in _names(document) if name in stored), ""):
            renamed = [_renamed(passage, name, passage.line) for passage in document]
            _check_not_corrected(corpus, renamed, stored[name])
            aligned.append(_with_stored_texts(renamed, stored[name], report))
        else:
            (unmatched if by_text else aligned).append(document)
    return aligned + _found_by_text(corpus, unmatched)


def stored_passages(corpus: Corpus, names: Collection[str]) -> PassageQuerySet:
    """Of the documents that have these names. In a dry run, the corpus may be unsaved."""
    documents = Document.objects.filter(corpus=corpus.pk, name__in=names)
    return Passage.objects.visible().filter(document__in=list(documents.values_list("pk", flat=True)))


def passage_ids(passages: PassageQuerySet) -> dict[tuple[str, int], int]:
    """By document name and line."""
    return {(name, line): pk for name, line, pk in passages.values_list("document__name", "line", "pk")}


def as_record(passages: DocumentPassages) -> DocumentRecord:
    details = passages[0].document
    # Where a file gives no offsets, they are those of a text that has these passages on their lines.
    records, length = [], 0
    for passage in passages:
        offset = passage.offset if "offset" in passage.model_fields_set else max(length + passage.line - 1, 0)
        reason = passage.exclusion_reason.value if passage.excluded and passage.exclusion_reason else ""
        place = offset, passage.page, passage.box
        record = PassageRecord(passage.line, passage.text, *place, columns=passage.columns, exclusion_reason=reason)
        continues_in = tuple(Outline(outline.page, outline.box) for outline in passage.continues_in)
        records.append(replace(record, continues_in=continues_in))
        length += len(passage.text)
    date = details.date or (f"{details.year:04}" if details.year else "")
    return DocumentRecord(passages=tuple(records), date=date, **details.model_dump(exclude={"date", "year"}))


def _names(document: DocumentPassages) -> tuple[str, ...]:
    """brat names every text .txt, and INCEpTION names a document as the file was named that it was exported in."""
    name = document[0].document.name
    return name, name.removesuffix(".txt"), unquote(name.removesuffix(".xmi")) if name.endswith(".xmi") else name


def _renamed(passage: AnnotatedPassage, name: str, line: int) -> AnnotatedPassage:
    if (name, line) == passage.place:
        return passage
    return passage.model_copy(update={"document": passage.document.model_copy(update={"name": name}), "line": line})


def _found_by_text(corpus: Corpus, documents: Sequence[DocumentPassages]) -> list[DocumentPassages]:
    texts = list({passage.text for document in documents for passage in document})
    places: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for first in range(0, len(texts), 500):
        rows = corpus.passages.visible().filter(text__in=texts[first : first + 500]).order_by("number")
        for text, name, line in rows.values_list("text", "document__name", "line"):
            places[text].append((name, line))
    found = []
    for document in documents:
        if all(len(places[passage.text]) == 1 for passage in document):
            found += [[_renamed(passage, *places[passage.text][0])] for passage in document]
        else:
            found.append(document)
    return found


def _with_stored_texts(passages: DocumentPassages, stored: Mapping[int, str], report: Report) -> DocumentPassages:
    if all(stored.get(passage.line) == passage.text for passage in passages):
        return passages
    if passages[0].is_cut_from_whole and (recut := _recut(passages, stored, report)):
        return recut
    # Votes with a history, decisions and reviewed lines hold for their own offsets only.
    may_move = not any(passage.readings or passage.decisions or passage.reviewed_lines for passage in passages)
    same_lines = [passage.line for passage in passages] == list(stored) and all(
        without_spaces(passage.text) == without_spaces(stored[passage.line]) for passage in passages
    )
    whole_text = "".join(passage.text for passage in passages)
    # Several people's sets can be cut anew only together, and each of doccano's texts has its own readers.
    may_join = may_move and not any(passage.label_sets for passage in passages)
    if may_join and not same_lines and without_spaces(whole_text) == without_spaces("".join(stored.values())):
        return _recut(passages, stored, report)
    fitted = []
    for passage in passages:
        text = stored.get(passage.line, passage.text)
        if text != passage.text and not (may_move and without_spaces(text) == without_spaces(passage.text)):
            raise _another_text(passage)
        fitted += [passage] if text == passage.text else _recut([passage], {passage.line: text}, report)
    if compare(as_record(fitted), stored).withheld:
        raise _another_text(fitted[0])
    return fitted


def _check_not_corrected(corpus: Corpus, passages: DocumentPassages, stored: Mapping[int, str]) -> None:
    """A file from before a correction would bring back dropped paragraphs, and its offsets count in another text."""
    differing = {passage.text: passage for passage in passages if stored.get(passage.line) != passage.text}
    if not differing:
        return
    name = passages[0].document.name
    replaced = ReplacedPassage.objects.filter(successor__corpus=corpus, successor__document__name=name)
    present = set(map(without_spaces, stored.values()))
    earlier = {text for text in replaced.values_list("text", flat=True) if without_spaces(text) not in present}
    if passage := next((passage for text, passage in differing.items() if text in earlier), None):
        raise InputError(
            f"{passage.where}: “{name}” has been corrected since this file was made, and the work that the corpus had "
            "then was carried over. To add the file's work, take the correction back, import the file, and correct "
            "the text again; or import it into another corpus."
        )


def _another_text(passage: AnnotatedPassage) -> InputError:
    return InputError(
        f"{passage.where}: the corpus has “{passage.document.name}” with another text, and a stored text never "
        "changes; import into another corpus, or rename the document."
    )


def _recut(passages: DocumentPassages, stored: Mapping[int, str], report: Report) -> DocumentPassages:
    """The same words with other spaces, or cut at other places: a span goes where its characters are.

    Gives the stored passages that the file holds; none if it has other words.
    """
    recut = find_recut([passage.text for passage in passages], list(stored.values()))
    if recut is None:
        return []

    def moved(by_passage: Iterable[Iterable[LinkedSpan]], are_labels: bool = True) -> list[tuple[LinkedSpan, ...]]:
        found: list[list[LinkedSpan]] = [[] for _ in stored]
        for source, spans in enumerate(by_passage):
            for span in spans:
                if place := recut.move(source, span):
                    found[place[0]].append(place[1])
                elif are_labels and (halves := recut.halves(source, span)):
                    # Without them, both passages would count as read and found to have nothing there.
                    for target, half in halves:
                        found[target].append(replace(half, unsure=True))
                    report.changed[DIVIDED] += 1
                else:
                    report.left_out["spans that lie in no one passage of the corpus"] += 1
        return list(map(tuple, found))

    first = passages[0]
    is_labelled = all(passage.spans_or_gold is not None for passage in passages)
    spans = moved(passage.spans or passage.gold or () for passage in passages)
    runs = set.intersection(*(set(passage.suggestions) for passage in passages))
    by_run = {run: moved((passage.suggestions[run] for passage in passages), are_labels=False) for run in runs}
    dropped = {run: moved((each.dropped.get(run, ()) for each in passages), are_labels=False) for run in runs}
    by_set = [moved(each.label_sets[number].spans for each in passages) for number in range(len(first.label_sets))]
    columns = first.columns if len(passages) == 1 else {}  # those of several would go to the wrong text
    fitted, lines = [], list(stored)
    for index in recut.covered:
        labels = {
            "spans": spans[index] if is_labelled else None,
            "gold": None,
            "suggestions": {run: found[index] for run, found in by_run.items()},
            "dropped": {run: found[index] for run, found in dropped.items() if found[index]},
            "label_sets": tuple(
                each.with_spans(found[index]) for each, found in zip(first.label_sets, by_set, strict=True)
            ),
        }
        line = lines[index]
        fitted.append(first.model_copy(update={"line": line, "text": stored[line], "columns": columns, **labels}))
    return fitted
