"""Corpora, their settings and their members."""

from __future__ import annotations

from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone
from filelock import FileLock

from annotator.formats.caseless import caseless
from annotator.models.people import User
from ontology.errors import InputError

NAME_LIMIT = 100


class Role(models.TextChoices):
    """Each role may do all that the one before it may."""

    ANNOTATOR = "annotator"
    CURATOR = "curator"
    LEAD = "lead"

    def and_above(self) -> list[Role]:
        roles = list(Role)
        return roles[roles.index(self) :]


class CorpusQuerySet(models.QuerySet["Corpus"]):
    def open_to(self, user: User, role: Role = Role.ANNOTATOR) -> CorpusQuerySet:
        return self.filter(pk__in=Membership.objects.of(user, role).values("corpus"))

    def named_like(self, name: str) -> list[Corpus]:
        """Whatever the capitals. Earlier versions allowed several such, so no constraint forbids it."""
        return [corpus for corpus in self.all() if caseless(corpus.name) == caseless(name)]

    def named(self, name: str) -> Corpus | None:
        """The corpus of exactly this name or, failing that, the one with other capitals."""
        if exact := self.filter(name=name).first():
            return exact
        alike = self.named_like(name)
        if len(alike) > 1:
            raise InputError(f"“{name}” may be “{alike[0]}” or “{alike[1]}”; write the name exactly.")
        return alike[0] if alike else None

    def why_name_is_taken(self, name: str) -> str:
        """Empty if none of these corpora has it."""
        alike = self.named_like(name)
        return f"There is a corpus “{alike[0]}” already; choose another name." if alike else ""

    def to_add_to(self, name: str, is_sample: bool = False) -> Corpus | None:
        """The corpus of this name, if there is one. Refuses a name under which no texts can be added."""
        name = name.strip()
        if not name or len(name) > NAME_LIMIT or not name.isprintable():
            raise InputError(f"A corpus needs a name of 1 to {NAME_LIMIT} printable characters.")
        corpus = self.named(name)
        if corpus and corpus.is_sample and not is_sample:
            raise InputError(f"“{name}” is the sample corpus of invented text; choose another name.")
        return corpus

    @transaction.atomic
    def get_or_create_named(self, name: str, **initial: Any) -> Corpus:
        """The corpus of this name, to add to. A new one gets the `initial` settings, and the site leads as leads."""
        if existing := self.to_add_to(name, initial.get("is_sample", False)):
            return existing
        corpus, created = self.get_or_create(name=name.strip(), defaults=initial)
        if created:
            for lead in User.objects.filter(is_superuser=True):
                corpus.add_member(lead, Role.LEAD)
        return corpus


class PresentCorpora(models.Manager["Corpus"]):
    def get_queryset(self) -> models.QuerySet[Corpus]:
        return super().get_queryset().filter(is_removed=False)


class Corpus(models.Model):
    class OthersSpans(models.TextChoices):
        HIDDEN = "hidden", "Hidden"
        UNLABELLED = "unlabelled", "Shown without labels or names"

    class Suggestions(models.TextChoices):
        ON = "on", "On"
        ON_REQUEST = "on_request", "On request"
        NEVER = "never", "Never"

    name = models.CharField(max_length=NAME_LIMIT)
    is_sample = models.BooleanField(default=False, editable=False)
    licence = models.CharField(max_length=100, blank=True)
    authors = models.TextField(blank=True, help_text="Of the published dataset, one a line.")
    acknowledgements = models.TextField(blank=True)
    guideline = models.TextField(blank=True, help_text="Markdown. Empty means the standard guideline.")
    guideline_version = models.PositiveIntegerField(default=1)
    readings_required = models.PositiveSmallIntegerField(default=2, validators=[MinValueValidator(1)])
    namespaces = models.JSONField(default=list, blank=True, help_text="Annotated and scored. None means all.")
    suggested_namespaces = models.JSONField(default=list, blank=True, help_text="None means diseases and symptoms.")
    others_spans = models.CharField(max_length=10, choices=OthersSpans, default=OthersSpans.UNLABELLED)
    suggestions = models.CharField(max_length=10, choices=Suggestions, default=Suggestions.ON)
    unassisted_share = models.FloatField(default=0.2, validators=[MinValueValidator(0), MaxValueValidator(1)])
    sample_size = models.PositiveIntegerField(null=True, blank=True, help_text="Passages asked for. None means all.")
    sample_seed = models.PositiveIntegerField(default=1)
    historical_first = models.BooleanField(default=False)
    queue_is_outdated = models.BooleanField(default=False, editable=False)  # until it follows the three above
    # What curators made of concepts that a release changed, under its key in JSON Lines. See `gold.replacements`.
    settlements = models.JSONField(default=dict, blank=True, editable=False)
    # Those that were taken back or overruled, oldest first.
    earlier_settlements = models.JSONField(default=list, blank=True, editable=False)
    shown_run = models.ForeignKey("Run", null=True, blank=True, on_delete=models.SET_NULL, related_name="+")
    is_removed = models.BooleanField(default=False, editable=False)  # or it is the holder of a `Removal`
    reserved_numbers = models.PositiveIntegerField(default=0, editable=False)  # no new passage gets one up to this
    created_at = models.DateTimeField(default=timezone.now)

    objects = PresentCorpora.from_queryset(CorpusQuerySet)()
    with_removed = models.Manager["Corpus"]()

    class Meta:
        ordering = ["is_sample", "name"]
        verbose_name_plural = "corpora"
        constraints = [
            models.UniqueConstraint(fields=["name"], condition=models.Q(is_removed=False), name="one_corpus_a_name")
        ]

    def __str__(self) -> str:
        return self.name

    def add_member(self, user: User, role: Role = Role.ANNOTATOR) -> Membership:
        """Make someone a member. One who already is keeps their role and their standing."""
        initial = {"role": role, "takes_passages": role != Role.LEAD}
        return self.memberships.get_or_create(user=user, defaults=initial)[0]

    @property
    def text_lock(self) -> FileLock:
        """Held by whoever adds, replaces or removes its passages. It ends with its process."""
        return FileLock(settings.DATA_DIR / f"import-{self.pk}.lock")

    def last_number(self) -> int:
        """The highest that a passage has. It is no count, since removed passages leave gaps."""
        return self.passages.aggregate(last=models.Max("number"))["last"] or 0

    def last_given_number(self) -> int:
        """New passages follow this one, so that a link to a removed passage never leads to another text."""
        reserved = Corpus.objects.filter(pk=self.pk).values_list("reserved_numbers", flat=True).first()
        if reserved is None:
            raise InputError(f"The corpus “{self}” has been removed.")
        return max(reserved, self.last_number())

    def reserve_numbers(self) -> None:
        """Call before passages leave the corpus."""
        Corpus.objects.filter(pk=self.pk).update(reserved_numbers=self.last_given_number())

    def rewind_queue(self) -> None:
        """Call when passages return to the queue or change places in it."""
        self.memberships.filter(bookmark__isnull=False).update(bookmark=None)


class EarlierGuideline(models.Model):
    """The guideline as it stood for the readings that record this version."""

    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="earlier_guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField()
    replaced_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["corpus", "version"], name="one_guideline_a_version")]

    def __str__(self) -> str:
        return f"Version {self.version}"


class MembershipQuerySet(models.QuerySet["Membership"]):
    def of(self, user: User, role: Role = Role.ANNOTATOR) -> MembershipQuerySet:
        return self.filter(user=user, is_active=True, role__in=role.and_above())


class PresentMemberships(models.Manager["Membership"]):
    """Nobody is a member of a removed corpus, and so nothing in it is open to anyone."""

    def get_queryset(self) -> models.QuerySet[Membership]:
        return super().get_queryset().filter(corpus__is_removed=False)


class Membership(models.Model):
    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)
    is_active = models.BooleanField(default=True)
    # Whether they have a queue. A curator who has one sees no labels for the passages in it.
    takes_passages = models.BooleanField(default=True)
    # When they were last free to see every label: what others wrote before then may have helped them.
    unblinded_until = models.DateTimeField(null=True, blank=True)
    # The rank and number before which the queue holds nothing that they have not read.
    bookmark = models.JSONField(null=True, blank=True, editable=False)
    is_checked = models.BooleanField(default=False, help_text="A lead has looked over their first work.")
    may_review = models.BooleanField(null=True, blank=True, help_text="Terms. Until a lead says, curators may.")
    joined_at = models.DateTimeField(default=timezone.now)

    objects = PresentMemberships.from_queryset(MembershipQuerySet)()
    with_removed = models.Manager["Membership"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.corpus}"

    @property
    def curates(self) -> bool:
        return self.role in Role.CURATOR.and_above()

    @property
    def leads(self) -> bool:
        return self.role == Role.LEAD

    @property
    def reviews(self) -> bool:
        return self.curates if self.may_review is None else self.may_review

    def take_passages(self, wanted: bool = True) -> None:
        if wanted == self.takes_passages:
            return
        if wanted and self.curates:
            self.unblinded_until = timezone.now()
        self.takes_passages = wanted
        self.save(update_fields=["takes_passages", "unblinded_until"])
        if not wanted:  # what is assigned to them goes to others
            self.corpus.rewind_queue()


@receiver(post_save, sender=User)
def _let_site_lead_lead_every_corpus(instance: User, raw: bool, **kwargs: Any) -> None:
    if instance.is_superuser and not raw:
        for corpus in Corpus.objects.exclude(memberships__user=instance):
            corpus.add_member(instance, Role.LEAD)
