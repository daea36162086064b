"""Whose work the labels in a file are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from annotator.annotating.actions import ImportedRows
from annotator.exchange.annotations.export_comparison import ExportComparison
from annotator.exchange.annotations.people import People
from annotator.exchange.annotations.resolving import Resolver
from annotator.exchange.annotations.votes import Work, new_decisions, new_rows
from annotator.formats.annotations.records import (
    AnnotatedPassage,
    DecisionRecord,
    Entity,
    Person,
    ReadingRecord,
    Vote,
    values_of,
)
from annotator.formats.annotations.tally import Tally
from annotator.models import Corpus, Passage, Reading, Run, Suggestion, User

UNNAMED = "imported"

Pair = tuple[Passage, AnnotatedPassage]  # as stored, and as the file has it
SuggestionIds = Mapping[tuple[object, ...], int]


@dataclass(frozen=True, slots=True)
class Attribution:
    corpus: Corpus
    people: People
    annotator: str  # as the user named them, if they did
    has_one_reader: bool
    is_predictions: bool
    comparison: ExportComparison
    resolver: Resolver
    tally: Tally

    def rows_for(self, pairs: Sequence[Pair], runs: Mapping[int, Run]) -> ImportedRows:
        """What the file adds to these passages. `runs` are the stored ones, by their numbers in the file."""
        suggestions, works = _suggestion_ids(pairs), []
        shown = self.comparison.help_in([passage.pk for passage, _ in pairs if passage.pk])
        for passage, record in pairs:
            suggestion_of = partial(_suggestion_of, passage, record, runs, suggestions)
            for reading in record.readings:
                reader = self._reader(passage, reading.annotator)
                is_renamed = reader.pseudonym != reading.annotator.pseudonym
                source = Reading.Source.FILE if is_renamed else Reading.Source.EXPORT
                works.append(Work(passage, reader, reading, source, suggestion_of))
            if (opinion := self._opinion_as_reading(passage, record)) is not None:
                reader = self.people.named(self.annotator or UNNAMED)
                works.append(Work(passage, reader, opinion, Reading.Source.FILE, suggestion_of, shown[passage.pk]))
        rows = new_rows(works, self.resolver, self.tally)
        if works:
            rows.decisions = new_decisions(list(self._decisions(pairs)), self.tally)
        edited = [each for each in rows.readings if each.source == Reading.Source.FILE and shown[each.passage.pk]]
        self.tally.changed["readings that may have begun as an export of this corpus, counted as assisted"] += len(
            edited
        )
        return rows

    def _reader(self, passage: Passage, person: Person) -> User:
        """A reading that is in the corpus already stays its reader's, whatever name is given."""
        if not (self.annotator and self.has_one_reader):
            return self.people.behind(person)
        is_stored = passage.pk and passage.readings.filter(user__pseudonym=person.pseudonym).exists()
        return self.people.behind(person) if is_stored else self.people.named(self.annotator)

    def _opinion_as_reading(self, passage: Passage, record: AnnotatedPassage) -> ReadingRecord | None:
        entities = record.opinion
        if record.readings or entities is None:
            return None
        if self.is_predictions and passage.finished_readings and not self.annotator:
            self.tally.left_out["labels beside predictions, for passages that have been read"] += len(entities)
            return None
        if self.comparison.is_copy:
            self.tally.left_out["annotations that were exported from this corpus"] += len(entities)
            self.tally.note("These labels are an export of this corpus, so they add no reader.")
            return None
        votes = tuple(Vote(**values_of(entity, Entity)) for entity in entities)
        version = self.corpus.guideline_version
        return ReadingRecord(annotator=Person(pseudonym=UNNAMED), entities=votes, guideline_version=version)

    def _decisions(self, pairs: Sequence[Pair]) -> Iterator[tuple[Passage, User, DecisionRecord]]:
        for passage, record in pairs:
            for decision in record.decisions:
                yield passage, self.people.behind(decision.curator), decision


def _suggestion_ids(pairs: Sequence[Pair]) -> SuggestionIds:
    accepted = [
        passage.pk
        for passage, record in pairs
        if passage.pk and any(vote.suggestion for reading in record.readings for vote in reading.entities)
    ]
    rows = Suggestion.objects.filter(passage__in=accepted)
    return {tuple(key): pk for pk, *key in rows.values_list("pk", "passage", "run", "start", "end", "concept")}


def _suggestion_of(
    passage: Passage, record: AnnotatedPassage, runs: Mapping[int, Run], suggestions: SuggestionIds, vote: Vote
) -> int | None:
    """The suggestion that a vote was accepted from."""
    if vote.suggestion is None:
        return None
    run, index = vote.suggestion
    for found in record.suggestions.get(run, ())[index : index + 1]:
        return suggestions.get((passage.pk, runs[run].pk, *found.span, found.concept))
    return None
