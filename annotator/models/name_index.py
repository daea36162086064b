"""The index that term review reads. It is a cache: `checking.index` can work all of it out again.

No row has a foreign key to a passage, so whatever moves or deletes passages need not know of these tables.
"""

from __future__ import annotations

import uuid

from django.db import models
from django.db.models import Q

from annotator.models.corpora import Corpus
from annotator.models.spans import KEY_LIMIT

# Confidences are summed as whole millionths, so that taking one away again leaves no rounding error.
MILLION = 1_000_000


class NameIndex(models.Model):
    """How far a corpus's index has got. It has none until something first asks for it."""

    corpus = models.OneToOneField(Corpus, primary_key=True, on_delete=models.CASCADE, related_name="+")
    version = models.UUIDField(default=uuid.uuid4, help_text="New with every write to the index.")
    checked_to = models.PositiveIntegerField(
        null=True, default=0, help_text="While every passage is being done again, the number of the last."
    )
    file_rules = models.CharField(max_length=32, blank=True, help_text="A digest of those that it was counted with.")
    added_names = models.JSONField(default=dict, help_text="The printed form of each, by term.")
    new_terms = models.JSONField(default=list, help_text="Those of them for which the texts are being searched.")
    searched_to = models.PositiveIntegerField(default=0, help_text="The number of the last passage searched.")

    def __str__(self) -> str:
        return f"The names of {self.corpus}"


class IndexedName(models.Model):
    """A name that has occurrences, with their totals."""

    id = models.BigAutoField(primary_key=True)
    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="+", db_index=False)
    term = models.CharField(max_length=KEY_LIMIT)
    source = models.CharField(max_length=10)
    suggested = models.CharField(max_length=KEY_LIMIT, blank=True)
    label = models.TextField(blank=True)
    count = models.IntegerField(default=0)
    confidence_sum = models.BigIntegerField(default=0, help_text="In millionths.")
    unchecked = models.IntegerField(default=0, help_text="The occurrences that no rule reaches.")
    unchecked_confidence = models.BigIntegerField(default=0, help_text="Their sum, in millionths.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "term", "source", "suggested"], name="indexed_once")]
        # Every list goes through all of a corpus's names, and this holds all that it asks of them.
        indexes = [
            models.Index(
                fields=["corpus", "term", "source", "suggested", "count", "unchecked", "unchecked_confidence"],
                name="names_to_list",
            )
        ]

    def __str__(self) -> str:
        return f"{self.term} → {self.suggested}"


class IndexedForm(models.Model):
    """The columns by which a name's occurrences are tallied."""

    id = models.BigAutoField(primary_key=True)
    name = models.ForeignKey(IndexedName, on_delete=models.CASCADE, db_index=False)
    text = models.CharField(max_length=KEY_LIMIT, help_text="As printed; cut short if it is longer than this.")
    flag = models.CharField(max_length=10)
    broader = models.BooleanField()
    year = models.PositiveSmallIntegerField(help_text="Of the document; 0 if it has none.")
    language = models.CharField(max_length=10, blank=True)

    class Meta:
        abstract = True


class NameTally(IndexedForm):
    """A name's occurrences of one form that the same rule reaches, or none."""

    rule = models.BigIntegerField(help_text="A number made from its key, negative for a file's; 0 if there is none.")
    new_concept = models.CharField(max_length=KEY_LIMIT, blank=True, help_text="The rule's, unless it was suggested.")
    new_flag = models.CharField(max_length=10, blank=True, help_text="The rule's, unless it was suggested.")
    count = models.IntegerField()
    confidence_sum = models.BigIntegerField(help_text="In millionths.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name", "year", "language", "flag", "broader", "text", "rule", "new_concept", "new_flag"],
                name="tallied_once",
            )
        ]
        indexes = [
            # It holds all that a list asks for, since a name's rows lie all over the table.
            models.Index(
                fields=[
                    *("name", "year", "language", "rule", "count", "confidence_sum"),
                    *("flag", "new_flag", "broader", "text"),
                ],
                name="tallies_by_name",
            ),
            models.Index(fields=["new_concept", "name"], condition=Q(new_concept__gt=""), name="tallies_by_concept"),
        ]

    def __str__(self) -> str:
        return f"{self.text}: {self.count}"


class IndexedOccurrence(IndexedForm):
    """An occurrence that reviewers may be shown, before any decision."""

    passage = models.BigIntegerField()
    document = models.BigIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    before = models.CharField(max_length=KEY_LIMIT, blank=True, help_text="The key of the words before it.")
    after = models.CharField(max_length=KEY_LIMIT, blank=True)
    confidence = models.FloatField()

    class Meta:
        indexes = [
            models.Index(fields=["passage"], name="occurrences_by_passage"),
            # It holds all that a concordance or a recount asks for, since a name's rows lie all over the table.
            models.Index(
                fields=[
                    *("name", "passage", "start", "end", "text", "before", "after"),
                    *("flag", "confidence", "document", "year", "language", "broader"),
                ],
                name="occurrences_by_name",
            ),
        ]

    def __str__(self) -> str:
        return self.text


class IndexChange(models.Model):
    """Something that the index has yet to follow. The database's own triggers write these, so no writer can forget.

    It is about a passage, a document or, with neither, a whole corpus. It belongs to the corpus that it names, or to
    that of its run. A migration that makes SQLite rebuild a watched table must create that table's triggers again.
    """

    id = models.BigAutoField(primary_key=True)
    corpus = models.BigIntegerField(null=True)
    run = models.BigIntegerField(null=True)
    document = models.BigIntegerField(null=True)
    passage = models.BigIntegerField(null=True)
    is_addition = models.BooleanField(help_text="It takes nothing away, so the index may be shown meanwhile.")

    class Meta:
        indexes = [
            models.Index(fields=["corpus", "is_addition"], condition=Q(corpus__isnull=False), name="changes_by_corpus"),
            models.Index(fields=["run", "is_addition"], condition=Q(run__isnull=False), name="changes_by_run"),
        ]

    def __str__(self) -> str:
        return f"Change {self.pk}"


class RuleChange(models.Model):
    """A term whose names are yet to be counted with its present rules. Triggers note every change to a decision."""

    id = models.BigAutoField(primary_key=True)
    corpus = models.BigIntegerField(db_index=True)
    term = models.CharField(max_length=KEY_LIMIT)

    def __str__(self) -> str:
        return self.term


# Each comes before those that it refers to. A backup may leave all of them out, but not some.
INDEX_MODELS = (IndexChange, RuleChange, IndexedOccurrence, NameTally, IndexedName, NameIndex)
