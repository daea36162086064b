"""Writing the stored links: working out how some passages' rows and tallies must change, and changing them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Model

from annotator.checking.index_statements import for_each, insert, quoted
from annotator.checking.links import Checker
from annotator.counting.link_index.forms import Form, rows_of
from annotator.counting.words import name_key
from annotator.models import Coverage, CoveredPassage, DocumentTally, LinkForm, Passage, StoredLink
from ontology.grouping import group_by_key

LINK_COLUMNS = ("form_id", "start", "end", "before", "after")


class Covered(NamedTuple):
    """The columns of a `CoveredPassage`: three by which it is tallied, and three that are summed."""

    document: int
    run: int
    is_assisted: bool
    words: int
    checked: int
    suggested: int


class Stored(NamedTuple):
    """All that the index has of one passage."""

    covered: Covered
    links: list[tuple[Any, ...]]  # their `LINK_COLUMNS`, sorted


class LinkChanges:
    """It is worked out when it is made, so that the transaction which calls `write` is short."""

    def __init__(self, checker: Checker, passage_ids: Collection[int]) -> None:
        self._corpus = checker.corpus
        self.forms: dict[int, Form] = {}  # all that these passages now have, by id
        wanted, stored = self._wanted(checker, passage_ids), self._stored(passage_ids)
        self._new = {pk: each for pk, each in wanted.items() if each != stored.get(pk)}
        self._gone = {pk: each for pk, each in stored.items() if each != wanted.get(pk)}
        self._form_counts: dict[int, list[int]] = defaultdict(lambda: [0, 0])
        self._tallies: dict[tuple[int, ...], list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        self._tally(self._new, 1)
        self._tally(self._gone, -1)
        self._names = {pk: name_key(self.forms[pk].text) for pk in self._form_counts if pk in self.forms}

    @property
    def only_adds(self) -> bool:
        return not self._gone

    def write(self) -> None:
        corpus_id, gone = self._corpus.pk, [(pk,) for pk in self._gone]
        for_each(f"DELETE FROM {StoredLink._meta.db_table} WHERE passage = %s", gone)
        for_each(f"DELETE FROM {CoveredPassage._meta.db_table} WHERE corpus_id = {corpus_id:d} AND passage = %s", gone)
        self._write_forms()
        links = [
            (pk, covered.document, covered.is_assisted, *link)
            for pk, (covered, links) in self._new.items()
            for link in links
        ]
        insert(StoredLink, ("passage", "document", "is_assisted", *LINK_COLUMNS), links)
        passages = [(corpus_id, pk, *each.covered) for pk, each in self._new.items()]
        insert(CoveredPassage, ("corpus_id", "passage", *Covered._fields), passages)
        self._write_tallies()

    def _wanted(self, checker: Checker, passage_ids: Collection[int]) -> dict[int, Stored]:
        # By id alone, or SQLite would walk the whole corpus.
        runs = dict(Coverage.objects.filter(passage__in=passage_ids).shown().values_list("passage", "run"))
        passages = Passage.objects.filter(pk__in=runs).included().order_by("pk")
        texts, details = {}, {}
        for pk, corpus_id, text, document, draw, words in passages.values_list(
            "pk", "corpus", "text", "document", "draw", "word_count"
        ):
            if corpus_id == self._corpus.pk:
                texts[pk], details[pk] = text, (document, runs[pk], draw >= self._corpus.unassisted_share, words)
        wanted, id_of = {}, cache(self._note_form)
        for pk, working in checker.workings_in(texts):
            rows = list(rows_of(working, checker))
            mentions = sum(bool(row.form.checked) for row in rows), sum(bool(row.form.suggested) for row in rows)
            wanted[pk] = Stored(Covered(*details[pk], *mentions), sorted((id_of(row.form), *row[1:]) for row in rows))
        return wanted

    def _note_form(self, form: Form) -> int:
        pk = form.id_in(self._corpus.pk)
        self.forms[pk] = form
        return pk

    def _stored(self, passage_ids: Collection[int]) -> dict[int, Stored]:
        passages = CoveredPassage.objects.filter(corpus=self._corpus, passage__in=passage_ids)
        covered = {row[0]: Covered(*row[1:]) for row in passages.values_list("passage", *Covered._fields)}
        rows = StoredLink.objects.filter(passage__in=covered).values_list("passage", *LINK_COLUMNS)
        links = group_by_key((row[0], row[1:]) for row in rows)
        return {pk: Stored(each, sorted(links.get(pk, ()))) for pk, each in covered.items()}

    def _tally(self, passages: Mapping[int, Stored], sign: int) -> None:
        for covered, links in passages.values():
            for place, amount in enumerate((*covered[3:], 1)):
                self._tallies[covered[:3]][place] += sign * amount
            for form_id, *_ in links:
                counts = self._form_counts[form_id]
                counts[0] += sign
                counts[1] += sign * covered.is_assisted

    def _write_forms(self) -> None:
        """A form goes with its last link, so that no word outlasts its passage."""
        changed = {pk: counts for pk, counts in self._form_counts.items() if any(counts)}
        growing = [
            (pk, self._corpus.pk, self._names[pk], *self.forms[pk], False, *counts)
            for pk, counts in changed.items()
            if counts[0] > 0
        ]
        columns = ("id", "corpus_id", "name", *Form._fields, "is_outdated", "count", "assisted")
        insert(LinkForm, columns, growing, _adding(LinkForm, ["id"], ["count", "assisted"]))
        table, others = LinkForm._meta.db_table, [(*counts, pk) for pk, counts in changed.items() if counts[0] <= 0]
        for_each(f"UPDATE {table} SET count = count + %s, assisted = assisted + %s WHERE id = %s", others)
        for_each(f"DELETE FROM {table} WHERE id = %s AND count = 0", [row[-1:] for row in others])

    def _write_tallies(self) -> None:
        key, sums = ("corpus_id", *Covered._fields[:3]), (*Covered._fields[3:], "passages")
        rows = [(self._corpus.pk, *alike, *amounts) for alike, amounts in self._tallies.items() if any(amounts)]
        insert(DocumentTally, (*key, *sums), rows, _adding(DocumentTally, key, sums))
        documents = {(self._corpus.pk, each.covered.document) for each in self._gone.values()}
        emptied = "corpus_id = %s AND document = %s AND passages = 0"
        for_each(f"DELETE FROM {DocumentTally._meta.db_table} WHERE {emptied}", list(documents))


def _adding(model: type[Model], key: Sequence[str], sums: Sequence[str]) -> str:
    """The end of an insert which adds to the row that is there already."""
    table = model._meta.db_table
    additions = ", ".join(f"{column} = {table}.{column} + excluded.{column}" for column in sums)
    return f"ON CONFLICT ({quoted(key)}) DO UPDATE SET {additions}"
