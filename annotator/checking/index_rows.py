"""Writing the index of names: working out how some passages' rows must change, and changing them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from annotator.checking.index_statements import BATCH, for_each, insert
from annotator.checking.index_tallies import Form, TallyChanges, outcome_of
from annotator.checking.occurrences import occurrences_in
from annotator.checking.records import Name
from annotator.checking.rules import Rules
from annotator.checking.text_matching import NameMatcher
from annotator.models import Corpus, IndexedName, IndexedOccurrence, Passage
from annotator.models.name_index import MILLION
from annotator.models.spans import KEY_LIMIT
from ontology.grouping import batched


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
        self._tallies = self._tally()

    def write(self) -> None:
        self._create_names()
        new = list(self._new.elements())
        columns = ("name_id", *Form._fields, *Place._fields)
        insert(IndexedOccurrence, columns, [(self._name_ids[row.name], *row.form, *row.place) for row in new])
        for_each(f"DELETE FROM {IndexedOccurrence._meta.db_table} WHERE id = %s", [(pk,) for pk in self._gone])
        self._tallies.write(self._name_ids)

    def _tally(self) -> TallyChanges:
        signed = [(row, 1) for row in self._new.elements()] + [(row, -1) for row in self._gone.values()]
        rules, tallies = Rules.of(self._corpus, {row.name.term for row, _ in signed}), TallyChanges()
        for (name, form, place), sign in signed:
            outcome = outcome_of(rules, name, form, place.before, place.after)
            tallies.add(name, form, outcome, sign, sign * round(place.confidence * MILLION))
        return tallies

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
        columns = ("corpus_id", *Name._fields, "label", "count", "confidence_sum", "unchecked", "unchecked_confidence")
        insert(IndexedName, columns, [(self._corpus.pk, *name, self._labels[name], 0, 0, 0, 0) for name in missing])
        self._find_names(missing)
        labels = [(label, self._name_ids[name]) for name, label in self._labels.items()]
        for_each(f"UPDATE {IndexedName._meta.db_table} SET label = %s WHERE id = %s", labels)
