"""The Hugging Face layout: a Parquet file for each configuration and split."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from annotator.formats.annotations.hf_rows import CONFIGURATIONS, Row, passage_of, rows_of, schema_of, text_row
from annotator.formats.annotations.jsonl import header_of, passage_in
from annotator.formats.annotations.parsing import Item, cleaned, located
from annotator.formats.annotations.records import AnnotatedPassage, Header
from annotator.formats.annotations.splits import Splits
from ontology.errors import InputError

GROUP_ROWS = 2000
GROUP_CHARACTERS = 4_000_000
READ_ROWS = 500
HEADER_KEY = b"nosograph"


@dataclass(frozen=True, slots=True)
class Part:
    """One Parquet file."""

    configuration: str
    split: str
    path: str  # within the folder
    rows: int
    entities: int
    sha256: str


def write_hf(header: Header, passages: Iterable[AnnotatedPassage], folder: Path, splits: Splits) -> list[Part]:
    """Write the configurations that have rows: `datasets` can't open one that has none.

    Texts without labels or suggestions make up the configuration `passages`, if there is no other.
    """
    runs = {run.id: run for run in header.runs}
    tables: dict[tuple[str, str], _Table] = {}
    labelled = False
    with ExitStack() as stack:
        for passage in passages:
            rows = list(rows_of(passage, runs))
            labelled = labelled or bool(rows)
            for configuration, row in rows if labelled else [("passages", text_row(passage))]:
                key = configuration, splits.of(passage.document.name)
                if key not in tables:
                    tables[key] = _Table(folder, *key, header)
                    stack.callback(tables[key].writer.close)
                tables[key].add(row)
        for table in tables.values():
            table.flush()
    for key in [key for key in tables if labelled and key[0] == "passages"]:
        tables.pop(key).path.unlink()
    order = sorted(tables, key=lambda key: (CONFIGURATIONS.index(key[0]), splits.names.index(key[1])))
    return [tables[key].named_by_content() for key in order]


class _Table:
    def __init__(self, folder: Path, configuration: str, split: str, header: Header) -> None:
        from pyarrow import parquet

        self.configuration, self.split = configuration, split
        self.path = folder / configuration / f"{split}.parquet"
        self.path.parent.mkdir(exist_ok=True)
        self.schema = schema_of(configuration).with_metadata({HEADER_KEY: header.model_dump_json()})
        self.writer = parquet.ParquetWriter(self.path, self.schema, compression="zstd")
        self.waiting: list[Row] = []
        self.characters = self.rows = self.entities = 0

    def add(self, row: Row) -> None:
        self.waiting.append(row)
        self.rows += 1
        self.entities += len(row["entities"])
        self.characters += len(row["text"])
        if len(self.waiting) >= GROUP_ROWS or self.characters >= GROUP_CHARACTERS:
            self.flush()

    def flush(self) -> None:
        import pyarrow

        if self.waiting:
            self.writer.write_table(pyarrow.Table.from_pylist(self.waiting, self.schema))
        self.waiting, self.characters = [], 0

    def named_by_content(self) -> Part:
        # Under a name that it has seen before, `datasets` serves the old rows from its cache.
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        name = self.path.rename(self.path.with_stem(f"{self.split}-{digest[:12]}")).name
        return Part(self.configuration, self.split, f"{self.configuration}/{name}", self.rows, self.entities, digest)


def read_hf(path: Path, name: str, is_alone: bool) -> Iterator[Item]:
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
            if HEADER_KEY in metadata:
                with located(name):
                    header = header_of(json.loads(metadata[HEADER_KEY]))
                yield header
            rows = (row for batch in file.iter_batches(READ_ROWS) for row in batch.to_pylist())
            for number, row in enumerate(map(cleaned, rows), 1):
                with located(where := f"{name}, row {number}"):
                    is_ours = HEADER_KEY in metadata
                    passage = passage_of(row, where) if is_ours else passage_in(row, name, number, where)
                yield passage
    except (pyarrow.ArrowException, OSError, json.JSONDecodeError, UnicodeError) as error:
        raise InputError(f"{name} is damaged, or is not a Parquet file.") from error
