"""What an export holds: everyone's work, the gold, the checked tier, one annotator's or one run's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.db.models import Exists, OuterRef, Q

from annotator.annotating.exposure import BATCH, has_work_of_others, record_help
from annotator.checking.rules import Rules
from annotator.checking.team_names import file_rules
from annotator.formats.annotations.records import AnnotatedPassage
from annotator.formats.annotations.registry import FORMATS, Format
from annotator.formats.report import Report, counted
from annotator.models import (
    Coverage,
    DroppedCandidate,
    Passage,
    Reading,
    ReviewedLine,
    Suggestion,
    TermDecision,
    User,
    Verdict,
)
from annotator.models.documents import DocumentQuerySet
from annotator.models.exposures import OTHERS_LABELS
from annotator.models.passages import PassageQuerySet
from linking.spans import LinkedSpan
from ontology.errors import InputError

NOWHERE = Q(pk__in=[])


@dataclass(frozen=True, slots=True)
class ExportOptions:
    format: str = "hf"  # a key of `FORMATS`
    annotator: str = ""  # a user name or pseudonym: only this person's work
    run: int | None = None  # only this run's suggestions
    comments: bool | None = None  # None: only in the lossless format
    splits: str = ""  # such as 80/10/10
    version: str = ""  # for the card; by default a checksum of the data
    licence: str = ""  # in place of the corpus's
    confirm: bool = False  # that it may show labels which its viewer has still to read
    no_text: bool = False  # each passage's checksum in place of its text
    checked: bool = False  # only the checked tier


class ConfirmationNeeded(InputError):
    pass


class ExportScope:
    """An export is whole, whoever makes it. Its `viewer` is the lead who does, unless it is made in a shell."""

    def __init__(self, documents: DocumentQuerySet, options: ExportOptions, viewer: User | None) -> None:
        if options.format not in FORMATS:
            raise InputError(f"There is no format “{options.format[:40]}”; choose from {', '.join(FORMATS)}.")
        self.documents = documents.open_to(viewer) if viewer else documents
        self.options, self.viewer = options, viewer
        self.format, self.run = FORMATS[options.format], options.run
        if options.no_text and self.format.needs_text:
            others = ", ".join(each.title for each in FORMATS.values() if not each.needs_text)
            raise InputError(f"{self.format.title} can't be written without the text. These formats can: {others}.")
        if self.format.is_single_set and options.annotator and self.run is not None:
            raise InputError("This format has room for one set of labels; name an annotator or a run, not both.")
        if options.checked:
            if options.annotator or self.run is not None:
                raise InputError("The checked tier is no annotator's and no run's; choose one of the three.")
            self.format = _for_checked_links(self.format)
        self.person = self._person(options.annotator) if options.annotator else None
        self.has_suggestions = self.format.holds_all_runs or self.run is not None
        self.has_comments = self.format.is_lossless if options.comments is None else options.comments
        is_everyones = not self.person and self.run is None
        standing = TermDecision.objects.filter(corpus__in=self.documents.corpora(), withdrawn_at=None)
        self._term_decisions = standing.exclude(verdict=Verdict.OPEN)
        # Until a name is decided, here or in a file of names, the checked tier would only repeat the suggestions.
        is_dataset = options.format == "hf" and is_everyones
        self.has_checked = options.checked or (is_dataset and (self._term_decisions.exists() or bool(file_rules())))
        self.is_unreviewed_dataset = is_dataset and not self.has_checked
        self.has_term_decisions = {
            "hf": self.has_checked,
            "jsonl": not self.person and not options.checked,
            "sssom": is_everyones,
        }.get(options.format, False)
        self.allowed = Passage.objects.visible() if self.format.is_lossless else Passage.objects.included()
        self.passages, self.what_others_lack = self._passages()

    def check_confirmed(self) -> None:
        """Refuses to show the viewer, unasked, the labels of passages that they have still to read."""
        if self.options.confirm:
            return
        shows_labels = self._shows_experts() | self._shows_suggestions() | self._shows_review()
        if count := self._in_viewers_queue().filter(shows_labels).count():
            raise ConfirmationNeeded(
                f"This export shows labels for {counted(count, 'passage')} that you have still to read. "
                "If you confirm it, your readings of them will count as assisted."
            )

    def record_help(self) -> None:
        """Call once the export is written, since labels may have been added meanwhile."""
        self.check_confirmed()
        shows_labels = self._shows_experts() | self._shows_exceptions()
        ids = list(self._in_viewers_queue().filter(shows_labels).values_list("pk", flat=True))
        for first in range(0, len(ids), BATCH):
            assert self.viewer
            record_help(self.viewer, ids[first : first + BATCH], OTHERS_LABELS)

    def count(self, report: Report) -> int:
        """How many passages there are to write. Those that are left out go in the report."""
        every = Passage.objects.visible().filter(document__in=self.documents)
        chosen = self.passages.filter(document__in=self.documents)
        total, count = every.count(), chosen.count()
        excluded = 0 if self.format.is_lossless else every.filter(is_excluded=True).count()
        if not total:
            raise InputError("There are no passages to export.")
        if total == excluded:
            raise InputError("There is nothing to export: every passage is excluded.")
        is_of_decisions = self.format.is_single_set and self.has_term_decisions and self._term_decisions.exists()
        if not count and not is_of_decisions:
            is_gold = self.format.is_single_set and not self.person and self.run is None
            advice = "; name an annotator or a run, or choose hf or jsonl" if is_gold else ""
            advice += ", or export the checked tier" if is_gold and self._term_decisions.exists() else ""
            raise InputError(f"There is nothing to export, only passages {self.what_others_lack}{advice}.")
        report.left_out["excluded passages"] += excluded
        report.left_out[f"passages {self.what_others_lack}"] += total - excluded - count
        if held := chosen.filter(is_excluded=True).count():
            report.kept["excluded passages, marked as such"] += held
            held_of_them = "labels" if self.options.no_text else "text"
            report.note(f"This file holds the {held_of_them} of excluded passages. Publish another format.")
        return count

    def labelled_documents(self) -> Iterator[str]:
        """The names of those of which every split should get some."""
        passages = self.passages.filter(document=OuterRef("pk"))
        with_gold = self.documents.filter(Exists(passages.gold()))
        chosen = with_gold if with_gold.exists() else self.documents.filter(Exists(passages))
        return chosen.values_list("name", flat=True).iterator()

    def applied_to(self, passage: AnnotatedPassage) -> AnnotatedPassage | None:
        """None if the passage has lost what it was chosen for since the export began."""
        if self.options.checked:
            return None if passage.checked is None else self._with_checked_spans(passage)
        if self.person:
            own = tuple(each for each in passage.readings if each.annotator.pseudonym == self.person.pseudonym)
            passage = passage.model_copy(update={"readings": own, "gold": None, "decisions": ()})
        if not self.format.is_single_set:
            return passage
        spans: tuple[LinkedSpan, ...] | None
        if self.person:
            spans = next((reading.current for reading in passage.readings if reading.status == "finished"), None)
        elif self.run is not None:
            spans = passage.suggestions.get(self.run)
        else:
            spans = passage.gold and tuple(_with_comment_and_type(mention, passage) for mention in passage.gold)
        return None if spans is None else passage.model_copy(update={"spans": spans})

    def _with_checked_spans(self, passage: AnnotatedPassage) -> AnnotatedPassage:
        if not self.format.is_single_set:
            return passage
        if self.has_term_decisions:  # a mapping is a decision's, and not a link's
            return passage.model_copy(update={"spans": (), "checked": None})
        return passage.model_copy(update={"spans": passage.checked})

    def _person(self, name: str) -> User:
        theirs = Reading.objects.filter(user=OuterRef("pk"), passage__document__in=self.documents)
        if person := User.objects.filter(Q(username=name) | Q(pseudonym=name), Exists(theirs)).first():
            return person
        raise InputError(f"Nobody called “{name[:150]}” has a reading of these documents.")

    def _passages(self) -> tuple[PassageQuerySet, str]:
        """Those to be written, and what the others lack."""
        if self.person:
            needed = "finished" if self.format.is_single_set else "read"
            return self.allowed.filter(self._read_by_person()), f"that this annotator has not {needed}"
        if not self.format.is_single_set or self.options.checked:
            return self.allowed, ""
        if self.run is not None:
            covered = Coverage.objects.filter(passage=OuterRef("pk"), run=self.run)
            return self.allowed.filter(Exists(covered)), "that this run has not done"
        return self.allowed.gold(), "without gold"

    def _read_by_person(self) -> Q:
        theirs = Reading.objects.filter(passage=OuterRef("pk"), user=self.person)
        return Q(Exists(theirs.finished() if self.format.is_single_set else theirs))

    def _in_viewers_queue(self) -> PassageQuerySet:
        if self.viewer is None or not self.viewer.memberships.filter(takes_passages=True).exists():
            return Passage.objects.none()
        return self.allowed.filter(document__in=self.documents).in_queue_of(self.viewer)

    def _shows_experts(self) -> Q:
        """Where it would show others' work. This must not tell what they chose, nor whether they agreed."""
        if self.options.checked:
            return NOWHERE
        others = has_work_of_others(self.viewer.pk) if self.viewer else NOWHERE
        if self.options.format == "hf":  # its card has everyone's agreement
            return others
        if self.person:
            return NOWHERE if self.person == self.viewer else others & self._read_by_person()
        if self.format.is_single_set and self.run is not None and not self.format.holds_gold_beside_run:
            return NOWHERE
        if self.format.is_single_set:
            return others & ~Q(standing=Passage.Standing.WAITING)
        return others

    def _shows_exceptions(self) -> Q:
        """Where it would show what another reviewer made of a line, which may have been taken from gold."""
        if not self.viewer or not (self.has_checked or (self.format.is_lossless and not self.person)):
            return NOWHERE
        exceptions = ReviewedLine.objects.filter(passage=OuterRef("pk"), is_exception=True)
        return Q(Exists(exceptions.exclude(decision__user=self.viewer)))

    def _shows_suggestions(self) -> Q:
        if not self.has_suggestions:
            return NOWHERE
        suggestions = Suggestion.objects.filter(passage=OuterRef("pk"))
        suggested = Q(Exists(suggestions if self.run is None else suggestions.filter(run=self.run)))
        return suggested & self._read_by_person() if self.person else suggested

    def _shows_review(self) -> Q:
        """Where it may show checked links, dropped candidates or reviewed lines."""
        if not self.has_checked and not self.format.is_lossless:
            return NOWHERE
        dropped = DroppedCandidate.objects.filter(passage=OuterRef("pk"))
        if self.has_checked:
            if any(Rules.of(corpus).added_names() for corpus in self.documents.corpora()):
                return Q(pk__isnull=False)  # only the text tells where such a name stands
            return Q(Exists(Suggestion.objects.filter(passage=OuterRef("pk")))) | Q(Exists(dropped))
        if self.person:
            return NOWHERE
        lines = ReviewedLine.objects.filter(passage=OuterRef("pk"))
        return Q(Exists(dropped if self.run is None else dropped.filter(run=self.run))) | Q(Exists(lines))


def _for_checked_links(format: Format) -> Format:
    """The same with no other labels beside them, and so with no history and no excluded passage."""
    return replace(format, holds_all_runs=False, holds_gold_beside_run=False, is_lossless=False)


def _with_comment_and_type(mention: LinkedSpan, passage: AnnotatedPassage) -> LinkedSpan:
    """Gold keeps no comment or type of its own, so it takes those of the votes and decisions behind it."""
    finished = (reading for reading in passage.readings if reading.status == "finished")
    votes = [vote for reading in finished for vote in reading.current if vote.agrees_with(mention)]
    decisions = [each for each in passage.decisions if any(span.agrees_with(mention) for span in each.entities)]
    comments = [vote.comment for vote in votes] + [decision.comment for decision in decisions[-1:]]
    comment = " / ".join(dict.fromkeys(filter(None, comments)))
    kind = next((vote.type for vote in votes if vote.type), "")
    return replace(mention, comment=comment, type=kind) if comment or kind else mention
