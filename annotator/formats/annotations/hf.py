"""The Hugging Face layout: a Parquet file for each configuration and split. `hf_card.py` writes its card.

pyarrow is slow to import, so that waits until it is needed.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Any

from annotator.formats.annotations.checked import TIER
from annotator.formats.annotations.header import Header, RunRecord, TermDecisionRecord
from annotator.formats.annotations.jsonl import read_header, read_hf_row, read_row
from annotator.formats.annotations.parsing import Item, Row, cleaned, located
from annotator.formats.annotations.records import AnnotatedPassage, DecisionRecord, DocumentDetails, fields_of
from annotator.formats.annotations.splits import Splits
from annotator.formats.report import Report
from linking.spans import MARKS, SPAN_FIELDS, LinkedSpan
from ontology.errors import InputError

# In the order in which one becomes the default.
CONFIGURATIONS = ("gold", "historical", "votes", "checked", "suggestions", "passages", "term_decisions")
DETAILS = tuple(name for name in DocumentDetails.model_fields if name not in ("name", "columns"))
RUN_COLUMNS = ("linker", "mode", "model")
GROUP_ROWS = 2000
GROUP_CHARACTERS = 4_000_000
READ_ROWS = 500
HEADER_KEY = b"nosograph"


class ParquetPart:
    """The file of one configuration and split."""

    def __init__(self, folder: Path, configuration: str, split: str, header: Header) -> None:
        from pyarrow import parquet

        self.configuration, self.split = configuration, split
        self.path = folder / configuration / f"{split}.parquet"
        self.path.parent.mkdir(exist_ok=True)
        self.schema = _schema(configuration, header.has_text).with_metadata({HEADER_KEY: header.model_dump_json()})
        self.writer = parquet.ParquetWriter(self.path, self.schema, compression="zstd")
        self.waiting: list[Row] = []
        self.characters = self.rows = self.spans = 0

    def add(self, row: Row) -> None:
        self.waiting.append(row)
        self.rows += 1
        self.spans += len(row.get("entities", ()))
        self.characters += len(row["text"])
        if len(self.waiting) >= GROUP_ROWS or self.characters >= GROUP_CHARACTERS:
            self._flush()

    def finish(self) -> None:
        """Close the file, and give it its `sha256` and its `name` within the dataset."""
        self._flush()
        self.writer.close()
        with self.path.open("rb") as file:
            self.sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        # Under a name that it has seen before, `datasets` serves the old rows from its cache.
        self.path = self.path.rename(self.path.with_stem(f"{self.split}-{self.sha256[:12]}"))
        self.name = f"{self.configuration}/{self.path.name}"

    def _flush(self) -> None:
        import pyarrow

        if self.waiting:
            self.writer.write_table(pyarrow.Table.from_pylist(self.waiting, self.schema))
        self.waiting, self.characters = [], 0


def write_hf(
    header: Header,
    passages: Iterable[AnnotatedPassage],
    folder: Path,
    splits: Splits,
    term_decisions: Mapping[str, Sequence[TermDecisionRecord]] | None = None,
) -> list[ParquetPart]:
    """Write the configurations that have rows: `datasets` can't open one that has none.

    Texts without labels or suggestions make up the configuration `passages`, if there is no other.
    `term_decisions` are by split.
    """
    runs = {run.id: run for run in header.runs}
    parts: dict[tuple[str, str], ParquetPart] = {}
    labelled = False
    with ExitStack() as stack:

        def add(configuration: str, split: str, row: Row) -> None:
            if (configuration, split) not in parts:
                parts[configuration, split] = ParquetPart(folder, configuration, split, header)
                stack.enter_context(parts[configuration, split].writer)
            parts[configuration, split].add(row)

        for passage in passages:
            rows = list(_rows(passage, runs))
            labelled = labelled or bool(rows)
            for configuration, row in rows if labelled else [("passages", _text_row(passage))]:
                add(configuration, splits.of(passage.document.name), row)
        for split, decisions in (term_decisions or {}).items():
            for decision in decisions:
                add("term_decisions", split, _term_decision_row(decision))
        for part in parts.values():
            part.finish()
    for key in [key for key in parts if labelled and key[0] == "passages"]:
        parts.pop(key).path.unlink()
    return [parts[key] for key in product(CONFIGURATIONS, splits.names) if key in parts]


def _schema(configuration: str, has_text: bool) -> Any:
    import pyarrow as pa

    text, whole, boolean, moment = pa.string(), pa.int64(), pa.bool_(), pa.timestamp("us", "UTC")
    span = {"start": whole, "end": whole, "text": text, "concept": text, "concepts": pa.list_(text)}
    span |= {name: boolean if name in MARKS else text for name in SPAN_FIELDS if name not in span}

    def spans(**more: Any) -> Any:
        return pa.list_(pa.struct(span | more))

    person = {"expertise": text, "model_labelled": boolean}
    if configuration == "term_decisions":
        name = dict.fromkeys(("decision", "text", "source", "suggested", "before", "after"), text)
        link = dict.fromkeys(("verdict", "concept", "label", "release"), text)
        flags = pa.list_(pa.struct({"form": text, "flag": text}))
        marks = {"flags": flags, "broader": boolean, "words_before": whole, "words_after": whole}
        return pa.schema(
            name | link | marks | {"reviewer": text, **person, "comment": text, "at": moment, "corpus": text}
        )
    decision = {"curator": text, **person, "start": whole, "end": whole, "votes_digest": text, "entities": spans()}
    decision |= {"links_digest": text, "own_dispute": boolean, "is_edit": boolean, "comment": text, "at": moment}
    gold = {
        "entities": spans(experts=whole, settled=boolean, own_dispute=boolean),
        "readings": whole,
        "model_labelled": boolean,
    }
    # Where there is a reason, it tells whether a suggestion rests on the lexicon.
    grounds = {"reason": text} if has_text else {"from_lexicon": boolean}
    own = {
        "gold": gold | {"decisions": pa.list_(pa.struct(decision))},
        "historical": gold,
        "votes": {
            "entities": spans(id=text, origin=text, flag_source=text, created_at=moment, updated_at=moment),
            **{"annotator": text, **person, "status": text, "skip_reason": text, "guideline_version": whole},
            **dict.fromkeys(("saw_suggestions", "saw_hints", "saw_others", "saw_labels"), boolean),
            **dict.fromkeys(("started_at", "updated_at", "finished_at"), moment),
        },
        "checked": {
            "entities": spans(basis=text, decision=text, reviewer=text, file=text, confidence=pa.float64()),
            "tier": text,
        },
        "suggestions": {
            "entities": spans(confidence=pa.float64(), **grounds, decided_by=text),
            "run": whole,
            **dict.fromkeys(RUN_COLUMNS, text),
        },
        "passages": {"entities": spans()},
    }
    place = {"corpus": text, "document": text, "line": whole, "offset": whole, "page": whole}
    details = dict.fromkeys(DETAILS, text) | {"year": whole, "box": pa.list_(pa.float64()), "excluded": boolean}
    details["continues_in"] = pa.list_(pa.struct({"page": whole, "box": details["box"]}))
    # Pairs, so that the schema is the same whatever users have named their columns.
    details |= dict.fromkeys(
        ("document_columns", "passage_columns"), pa.list_(pa.struct({"name": text, "value": text}))
    )
    return pa.schema(
        {"id": text, "text" if has_text else "text_sha256": text, **own[configuration], **place, **details}
    )


def _rows(passage: AnnotatedPassage, runs: Mapping[int, RunRecord]) -> Iterator[tuple[str, Row]]:
    """Each of a passage's rows, with its configuration. The schema picks the columns."""
    shared = _text_row(passage)
    if passage.gold is not None:
        finished = [reading.annotator for reading in passage.readings if reading.status == "finished"]
        gold = shared | {"readings": len(finished), "model_labelled": any(who.model_labelled for who in finished)}
        decisions = [_decision_row(decision) for decision in passage.decisions]
        yield "gold", gold | {"entities": [_span_row(span) for span in passage.gold], "decisions": decisions}
        if flagged := [_span_row(span) for span in passage.gold if span.historical]:
            yield "historical", gold | {"entities": flagged}
    for reading in passage.readings:
        votes = [_span_row(vote) | {"id": vote.id and str(vote.id)} for vote in reading.current]
        who = vars(reading.annotator) | {"annotator": reading.annotator.pseudonym}
        yield "votes", shared | vars(reading) | who | {"entities": votes}
    if passage.checked is not None:
        yield "checked", shared | {"tier": TIER, "entities": [_span_row(link) for link in passage.checked]}
    for run, predictions in passage.suggestions.items():
        source = {name: getattr(runs[run], name) for name in RUN_COLUMNS}
        yield "suggestions", shared | source | {"run": run, "entities": [_span_row(each) for each in predictions]}


def _text_row(passage: AnnotatedPassage) -> Row:
    row = vars(passage) | vars(passage.document) | {"id": passage.id, "document": passage.document.name, "entities": []}
    row["continues_in"] = [outline.model_dump() for outline in passage.continues_in]
    for key, columns in (("document_columns", passage.document.columns), ("passage_columns", passage.columns)):
        row[key] = [{"name": name, "value": value} for name, value in columns.items()]
    return row


def _span_row(span: LinkedSpan) -> Row:
    return fields_of(span) | {"concept": span.concept or None}


def _decision_row(decision: DecisionRecord) -> Row:
    who = vars(decision.curator) | {"curator": decision.curator.pseudonym}
    return vars(decision) | who | {"entities": [_span_row(span) for span in decision.entities]}


def _term_decision_row(decision: TermDecisionRecord) -> Row:
    row = vars(decision) | {"decision": str(decision.key), "concept": decision.concept or None}
    row["flags"] = [{"form": form, "flag": flag} for form, flag in decision.flags.items()]
    if decision.reviewer:
        row |= vars(decision.reviewer) | {"reviewer": decision.reviewer.pseudonym}
    return row


def read_hf(path: Path, name: str, is_alone: bool, report: Report) -> Iterator[Item]:
    """One Parquet file. `historical` holds only some of a passage's gold, so it is never read as annotations."""
    import pyarrow
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            columns, metadata = set(file.schema_arrow.names), file.schema_arrow.metadata or {}
            if "readings" in columns and "decisions" not in columns:
                if is_alone:
                    raise InputError(f"{name} holds only the historical terms of the gold; import the whole dataset.")
                return
            if "verdict" in columns and HEADER_KEY in metadata:
                if is_alone:
                    raise InputError(
                        f"{name} holds term decisions without their exceptions; import JSON Lines instead."
                    )
                report.left_out["term decisions, which only JSON Lines holds whole"] += file.metadata.num_rows
                return
            if is_ours := HEADER_KEY in metadata:
                with located(name):
                    header = read_header(json.loads(metadata[HEADER_KEY]))
                yield header
            rows = (row for batch in file.iter_batches(READ_ROWS) for row in batch.to_pylist())
            for number, row in enumerate(map(cleaned, rows), 1):
                with located(where := f"{name}, row {number}"):
                    passage = read_hf_row(row, where) if is_ours else read_row(row, name, number, where, report)
                yield passage
    except (pyarrow.ArrowException, OSError, json.JSONDecodeError, UnicodeError) as error:
        raise InputError(f"{name} is damaged, or is not a Parquet file.") from error
