"""Writing the index of names: working out how some passages' rows must change, and changing them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Model

from annotator.checking.occurrences import occurrences_in
from annotator.checking.records import Name
from annotator.checking.text_matching import NameMatcher
from annotator.models import Corpus, IndexedName, IndexedOccurrence, NameTally, Passage
from annotator.models.name_index import MILLION
from annotator.models.spans import KEY_LIMIT
from ontology.grouping import batched

BATCH = 900  # values in one query


class Form(NamedTuple):
    text: str
    flag: str
    broader: bool
    year: int
    language: str


class Place(NamedTuple):
    passage: int
    document: int
    start: int
    end: int
    before: str
    after: str
    confidence: float


class Row(NamedTuple):
    name: Name
    form: Form
    place: Place


class RowChanges:
    """It is worked out when it is made, so that the transaction which calls `write` is short."""

    def __init__(self, corpus: Corpus, passage_ids: Collection[int], added: NameMatcher) -> None:
        self._corpus = corpus
        self._labels: dict[Name, str] = {}
        self._name_ids: dict[Name, int] = {}
        self._new = Counter(self._wanted(passage_ids, added))
        self._gone: dict[int, Row] = {}
        for pk, row in self._stored(passage_ids):
            if self._new[row]:
                self._new[row] -= 1
            else:
                self._gone[pk] = row
        self._find_names(self._labels)

    def write(self, version: str) -> None:
        self._create_names()
        new = list(self._new.elements())
        columns = ("name_id", *Form._fields, *Place._fields)
        _insert(IndexedOccurrence, columns, [(self._name_ids[row.name], *row.form, *row.place) for row in new])
        _for_each(f"DELETE FROM {IndexedOccurrence._meta.db_table} WHERE id = %s", [(pk,) for pk in self._gone])
        signed = [(row, 1) for row in new] + [(row, -1) for row in self._gone.values()]
        self._change_tallies(signed)
        self._change_names(signed, version)

    def _wanted(self, passage_ids: Collection[int], added: NameMatcher) -> Iterator[Row]:
        columns = ("pk", "corpus", "text", "document", "document__year", "document__language")
        # By id alone, or SQLite would walk the whole corpus.
        passages = Passage.objects.filter(pk__in=passage_ids).included().assisted().values_list(*columns)
        texts, documents = {}, {}
        for pk, corpus_id, text, *document in passages:
            if corpus_id == self._corpus.pk:
                texts[pk], documents[pk] = text, document
        for pk, occurrences in occurrences_in(self._corpus, texts, added).items():
            document_id, year, language = documents[pk]
            for each in occurrences:
                self._labels[each.name] = each.label
                form = Form(each.text[:KEY_LIMIT], each.flag, each.broader, year or 0, language)
                place = Place(pk, document_id, each.start, each.end, each.before, each.after, each.confidence)
                yield Row(each.name, form, place)

    def _stored(self, passage_ids: Collection[int]) -> Iterator[tuple[int, Row]]:
        of_name = ("name", "name__corpus", "name__term", "name__source", "name__suggested")
        rows = IndexedOccurrence.objects.filter(passage__in=passage_ids)
        form_size = len(Form._fields)
        for pk, name_id, corpus_id, term, source, suggested, *rest in rows.values_list(
            "pk", *of_name, *Form._fields, *Place._fields
        ):
            if corpus_id == self._corpus.pk:
                name = Name(term, source, suggested)
                self._name_ids[name] = name_id
                yield pk, Row(name, Form(*rest[:form_size]), Place(*rest[form_size:]))

    def _find_names(self, names: Iterable[Name]) -> None:
        """Look up the ids of those that are stored. `_labels` keeps only the labels that are still to be written."""
        for terms in batched({name.term for name in names}, BATCH):
            stored = IndexedName.objects.filter(corpus=self._corpus, term__in=terms)
            for pk, label, *parts in stored.values_list("pk", "label", *Name._fields):
                name = Name(*parts)
                self._name_ids[name] = pk
                if self._labels.get(name) == label:
                    del self._labels[name]

    def _create_names(self) -> None:
        missing = [name for name in self._labels if name not in self._name_ids]
        columns = ("corpus_id", *Name._fields, "label", "count", "confidence_sum", "version")
        _insert(IndexedName, columns, [(self._corpus.pk, *name, self._labels[name], 0, 0, "") for name in missing])
        self._find_names(missing)
        labels = [(label, self._name_ids[name]) for name, label in self._labels.items()]
        _for_each(f"UPDATE {IndexedName._meta.db_table} SET label = %s WHERE id = %s", labels)

    def _change_tallies(self, signed: Sequence[tuple[Row, int]]) -> None:
        table = NameTally._meta.db_table
        sums = _sums(((self._name_ids[row.name], *row.form), row, sign) for row, sign in signed)
        key = ("name_id", *Form._fields)
        adding = (
            f"ON CONFLICT ({_quoted(key)}) DO UPDATE SET count = {table}.count + excluded.count, "
            f"confidence_sum = {table}.confidence_sum + excluded.confidence_sum"
        )
        _insert(NameTally, (*key, "count", "confidence_sum"), [(*tally, *sums[tally]) for tally in sums], adding)
        emptied = [tally for tally, (count, _) in sums.items() if count < 0]
        is_same = " AND ".join(f'"{column}" = %s' for column in key)
        _for_each(f"DELETE FROM {table} WHERE {is_same} AND count = 0", emptied)

    def _change_names(self, signed: Sequence[tuple[Row, int]], version: str) -> None:
        table = IndexedName._meta.db_table
        sums = _sums((self._name_ids[row.name], row, sign) for row, sign in signed)
        adding = "count = count + %s, confidence_sum = confidence_sum + %s, version = %s"
        _for_each(f"UPDATE {table} SET {adding} WHERE id = %s", [(*sums[pk], version, pk) for pk in sums])
        emptied = [(pk,) for pk, (count, _) in sums.items() if count < 0]
        _for_each(f"DELETE FROM {table} WHERE id = %s AND count = 0", emptied)


def _sums(changes: Iterable[tuple[Any, Row, int]]) -> dict[Any, list[int]]:
    """By key, how the count and the sum of confidences change."""
    sums: dict[Any, list[int]] = defaultdict(lambda: [0, 0])
    for key, row, sign in changes:
        sums[key][0] += sign
        sums[key][1] += sign * round(row.place.confidence * MILLION)
    return sums


def _insert(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]], on_conflict: str = "") -> None:
    """`bulk_create` would build its statement inside the transaction, which takes longer than the writing."""
    values = ", ".join(["%s"] * len(columns))
    _for_each(f"INSERT INTO {model._meta.db_table} ({_quoted(columns)}) VALUES ({values}) {on_conflict}", rows)


def _quoted(columns: Sequence[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, columns))


def _for_each(statement: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(statement, rows)
