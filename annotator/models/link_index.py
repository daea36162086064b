"""The checked and suggested links that counting reads. It is a cache: `counting.link_index` can work it out again.

As in the index of names, no row has a foreign key to a passage.
"""

from __future__ import annotations

import uuid

from django.db import models
from django.db.models import Q

from annotator.models.corpora import Corpus
from annotator.models.spans import KEY_LIMIT

BETWEEN_CONCEPTS = "\t"  # in the columns that hold all the concepts of one mention


class LinkIndex(models.Model):
    """How far a corpus's stored links have got. It has none until a run ends, or something is counted."""

    corpus = models.OneToOneField(Corpus, primary_key=True, on_delete=models.CASCADE, related_name="+")
    version = models.UUIDField(default=uuid.uuid4, help_text="New with every write to the index.")
    revision = models.UUIDField(default=uuid.uuid4, help_text="New with every write that does more than add passages.")
    checked_to = models.PositiveIntegerField(
        null=True, default=0, help_text="While every passage is being done again, the number of the last."
    )
    basis = models.CharField(max_length=64, help_text="A digest of the release, replacements and files of names.")
    added_names = models.JSONField(default=dict, help_text="The printed form of each, by term.")

    def __str__(self) -> str:
        return f"The links of {self.corpus}"


class LinkForm(models.Model):
    """All that many stored links have in common. `counting.link_index.forms.Form` explains the columns."""

    id = models.BigIntegerField(primary_key=True, help_text="A digest of its corpus and its `Form`.")
    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="+", db_index=False)
    name = models.TextField(help_text="The `name_key` of its text.")
    text = models.TextField()
    checked = models.TextField(blank=True)
    suggested = models.TextField(blank=True)
    term = models.CharField(max_length=KEY_LIMIT, blank=True)
    source = models.CharField(max_length=10, blank=True)
    run_concept = models.CharField(max_length=KEY_LIMIT, blank=True)
    run_flag = models.CharField(max_length=10)
    before = models.CharField(max_length=KEY_LIMIT, blank=True)
    after = models.CharField(max_length=KEY_LIMIT, blank=True)
    is_plain = models.BooleanField()
    outcome = models.CharField(max_length=KEY_LIMIT, blank=True)
    is_decided = models.BooleanField()
    is_flagged = models.BooleanField()
    is_outdated = models.BooleanField(help_text="Its outcome is no longer the rules', so its passages are done again.")
    count = models.IntegerField(help_text="Of its stored links.")
    assisted = models.IntegerField(help_text="Of those in assisted passages.")

    class Meta:
        indexes = [
            models.Index(fields=["corpus", "checked", "id"], name="forms_by_checked"),
            models.Index(fields=["corpus", "suggested", "id"], name="forms_by_suggested"),
            models.Index(fields=["corpus", "term"], name="forms_by_term"),
            models.Index(fields=["corpus", "is_outdated"], condition=Q(is_outdated=True), name="outdated_forms"),
        ]

    def __str__(self) -> str:
        return self.text


class StoredLink(models.Model):
    """A mention in either tier or both, or an occurrence that a decision could make one."""

    id = models.BigAutoField(primary_key=True)
    form = models.ForeignKey(LinkForm, on_delete=models.CASCADE, db_index=False)
    passage = models.BigIntegerField()
    document = models.BigIntegerField()
    is_assisted = models.BooleanField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    before = models.CharField(max_length=KEY_LIMIT, blank=True, help_text="The key of the words before it.")
    after = models.CharField(max_length=KEY_LIMIT, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["passage"], name="links_by_passage"),
            # It holds all that a count asks for, since a form's rows lie all over the table.
            models.Index(fields=["form", "document", "passage", "is_assisted"], name="links_by_form"),
        ]

    def __str__(self) -> str:
        return f"{self.start} to {self.end} of passage {self.passage}"


class CoveredText(models.Model):
    """Included text that the shown run has done, with its numbers of mentions."""

    id = models.BigAutoField(primary_key=True)
    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="+", db_index=False)
    document = models.BigIntegerField()
    run = models.BigIntegerField()
    is_assisted = models.BooleanField()
    words = models.BigIntegerField()
    checked = models.IntegerField()
    suggested = models.IntegerField()

    class Meta:
        abstract = True


class CoveredPassage(CoveredText):
    passage = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "passage"], name="passage_stored_once")]

    def __str__(self) -> str:
        return f"Passage {self.passage}"


class DocumentTally(CoveredText):
    """The sums of those of a document's covered passages that are alike."""

    passages = models.IntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["corpus", "document", "run", "is_assisted"], name="document_tallied_once")
        ]

    def __str__(self) -> str:
        return f"Document {self.document}"


class LinkChange(models.Model):
    """Something that the stored links have yet to follow. The index of names passes on each change that it clears.

    It is about a passage, a term or, with neither, the whole corpus. One with no corpus is from a trigger, and says
    that the passage's reviewed lines have changed.
    """

    id = models.BigAutoField(primary_key=True)
    corpus = models.ForeignKey(Corpus, null=True, on_delete=models.CASCADE, related_name="+", db_index=False)
    run = models.BigIntegerField(null=True)
    passage = models.BigIntegerField(null=True)
    term = models.CharField(max_length=KEY_LIMIT, null=True)  # noqa: DJ001 - a term may be empty
    is_addition = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["corpus", "is_addition", "passage"], name="link_changes")]

    def __str__(self) -> str:
        return f"Change {self.pk}"


# Each comes before those that it refers to. A backup leaves them out with the index of names, which they follow.
LINK_INDEX_MODELS = (LinkChange, StoredLink, LinkForm, CoveredPassage, DocumentTally, LinkIndex)
