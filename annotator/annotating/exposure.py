"""Which help someone has seen for a passage. A reading counts as unassisted only if there was none."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotator.models import (
    Annotation,
    Corpus,
    Decision,
    Exposure,
    Help,
    Membership,
    Passage,
    Reading,
    ReviewedLine,
    Role,
    User,
)
from annotator.models.exposures import OTHERS_LABELS
from annotator.models.passages import PassageQuerySet
from ontology.grouping import batched

BATCH = 2000


def record_help(user: User, passage_ids: Iterable[int], kinds: Iterable[Help]) -> None:
    """Record that help was shown. Every route that shows any calls this."""
    ids = set(passage_ids)
    known = set(Exposure.objects.filter(user=user, passage__in=ids).values_list("passage", "kind"))
    new = [Exposure(user=user, passage_id=pk, kind=kind) for kind in kinds for pk in ids if (pk, kind) not in known]
    if new:
        with transaction.atomic():
            Exposure.objects.bulk_create(new, ignore_conflicts=True)
            under_way = Reading.objects.filter(user=user, passage__in=ids).in_progress()
            under_way.update(**{f"saw_{exposure.kind}": True for exposure in new})


def record_review_help(user: User, passage_ids: Iterable[int]) -> None:
    """Record that term review showed a line of these passages, on which the checked tier is then never scored."""
    for ids in batched(set(passage_ids), BATCH):
        record_help(user, ids, [Help.SUGGESTIONS])
        unmarked = Exposure.objects.filter(user=user, passage__in=ids, kind=Help.SUGGESTIONS, is_from_review=False)
        if unmarked.exists():  # or every page that is shown again would wait for the writers
            unmarked.update(is_from_review=True)


def record_exceptions_shown(user: User, lines: Iterable[ReviewedLine]) -> None:
    """Another's exception is their judgement on that very passage, as a curator's reply is."""
    of_others = {line.passage_id for line in lines if line.is_exception and line.decision.user_id != user.pk}
    for ids in batched(of_others, BATCH):
        record_help(user, ids, [Help.OTHERS])


def help_recorded(user_id: int, passage_ids: Collection[int]) -> dict[int, set[str]]:
    """The kinds of help that they were shown, by passage."""
    kinds: dict[int, set[str]] = defaultdict(set)
    rows = Exposure.objects.filter(user=user_id, passage__in=passage_ids).values_list("passage", "kind")
    for passage_id, kind in rows:
        kinds[passage_id].add(kind)
    return kinds


def with_labels_open_to(member: Membership, passage_ids: Collection[int]) -> set[int]:
    """The passages on which a member can see what others made of them, or could while they had no queue."""
    found: set[int] = set()
    passages = Passage.objects.filter(pk__in=passage_ids)
    if member.curates:
        curated = passages.labels_visible_to(member.user).filter(has_work_of_others(member.user_id))
        found.update(curated.values_list("pk", flat=True))
    if member.unblinded_until:
        annotations = Annotation.objects.filter(passage__in=passage_ids, created_at__lt=member.unblinded_until)
        readings = Reading.objects.filter(passage__in=passage_ids, finished_at__lt=member.unblinded_until)
        for earlier in (annotations, readings):
            found.update(earlier.exclude(user=member.user_id).values_list("passage", flat=True))
        decisions = Decision.objects.filter(passage__in=passage_ids, at__lt=member.unblinded_until)
        found.update(decisions.exclude(curator=member.user_id).values_list("passage", flat=True))
    return found


def has_work_of_others(user_id: int) -> Q:
    """For filtering passages. That someone finished one and marked nothing tells as much as a label."""
    annotations = Annotation.objects.filter(passage=OuterRef("pk")).exclude(user=user_id)
    readings = Reading.objects.finished().filter(passage=OuterRef("pk")).exclude(user=user_id)
    decisions = Decision.objects.filter(passage=OuterRef("pk")).exclude(curator=user_id)
    return Q(Exists(annotations)) | Q(Exists(readings)) | Q(Exists(decisions))


def record_labels_open_to_curators(corpus: Corpus, passages: PassageQuerySet) -> None:
    """Call before passages return to the queue, where their labels are hidden again."""
    curators = corpus.memberships.filter(role__in=Role.CURATOR.and_above(), takes_passages=True)
    record_labels_open_to(curators.select_related("user"), passages)


def record_labels_open_to(members: Iterable[Membership], passages: PassageQuerySet) -> None:
    """Call before these members lose sight of labels: they may have seen them, and can't now read unassisted."""
    for member in members:
        unread = passages.filter(~Exists(Reading.objects.filter(user=member.user_id, passage=OuterRef("pk"))))
        visible = unread.labels_visible_to(member.user).filter(has_work_of_others(member.user_id))
        ids = list(visible.values_list("pk", flat=True))
        for first in range(0, len(ids), BATCH):
            record_help(member.user, ids[first : first + BATCH], OTHERS_LABELS)


def add_help_seen(imported: Sequence[Reading]) -> None:
    """Add to imported readings of one corpus the help that their readers have had on this site. Nothing is saved.

    A reading from an export says itself whether its reader could see others' labels when they made it.
    """
    by_reader: dict[int, dict[int, Reading]] = defaultdict(dict)
    for reading in imported:
        if reading.user.pk and reading.passage.pk:
            by_reader[reading.user.pk][reading.passage.pk] = reading
    for user_id, readings in by_reader.items():
        for passage_id, kinds in help_recorded(user_id, readings).items():
            readings[passage_id].add_help(kinds)
        from_files = [pk for pk, reading in readings.items() if reading.source == Reading.Source.FILE]
        member = Membership.objects.filter(user=user_id, corpus=imported[0].corpus_id).first()
        if member and from_files:
            for passage_id in with_labels_open_to(member, from_files):
                readings[passage_id].add_help(OTHERS_LABELS)
