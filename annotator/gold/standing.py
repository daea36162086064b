"""Applies the gold rule to stored passages, and keeps the result."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, fields

from django.db import transaction
from django.db.models import Q

from annotator import vocabulary
from annotator.gold.rule import Canonical, Opinion, Stretch, Vote, stretches
from annotator.models import Annotation, Corpus, Decision, GoldMention, Passage, Reading
from annotator.models.readings import ReadingQuerySet

BATCH = 100


def counted_readings() -> ReadingQuerySet:
    """The finished readings that gold and figures rest on. A sample reader's count in the sample corpus alone."""
    return Reading.objects.finished().filter(Q(user__is_sample=False) | Q(corpus__is_sample=True))


@transaction.atomic
def refresh(passage_ids: Collection[int]) -> None:
    """Work out these passages' count of finished readings, standing and gold again. Give at most `BATCH`."""
    canonical = vocabulary.canonical()
    passages = list(Passage.objects.filter(pk__in=passage_ids).select_related("corpus").select_for_update(of=["self"]))
    readers, votes, decisions = defaultdict(list), defaultdict(list), defaultdict(list)
    for pk, reader in Reading.objects.filter(passage__in=passage_ids).finished().values_list("passage", "user"):
        readers[pk].append(reader)
    for annotation in Annotation.objects.filter(passage__in=passage_ids).votes():
        votes[annotation.passage_id].append(Vote(annotation.user_id, opinion_of(annotation)))
    for decision in Decision.objects.filter(passage__in=passage_ids):
        decisions[decision.passage_id].append(decision)
    gold: list[GoldMention] = []
    had_readings = [passage for passage in passages if passage.standing != Passage.Standing.WAITING]
    for passage in passages:
        passage.finished_readings, passage.standing = len(readers[passage.pk]), Passage.Standing.WAITING
        if passage.finished_readings >= passage.corpus.readings_required:
            outcomes = [
                _outcome(passage, stretch, readers[passage.pk], decisions[passage.pk], canonical)
                for stretch in stretches(votes[passage.pk])
            ]
            passage.standing = Passage.Standing.DISPUTED if None in outcomes else Passage.Standing.GOLD
            if passage.standing == Passage.Standing.GOLD:
                gold += [mention for outcome in outcomes for mention in outcome or ()]
    GoldMention.objects.filter(passage__in=passage_ids).delete()
    GoldMention.objects.bulk_create(gold)
    Passage.objects.bulk_update(passages, ["finished_readings", "standing"])
    for corpus in {passage.corpus for passage in had_readings if passage.standing == Passage.Standing.WAITING}:
        corpus.rewind_queue()


def refresh_corpus(corpus: Corpus) -> None:
    """For when the required readings or the ontology change."""
    ids = list(corpus.readings.finished().values_list("passage", flat=True).distinct())
    for first in range(0, len(ids), BATCH):
        refresh(ids[first : first + BATCH])


def opinion_of(annotation: Annotation) -> Opinion:
    return Opinion(**{field.name: getattr(annotation, field.name) for field in fields(Opinion)})


def _outcome(
    passage: Passage, stretch: Stretch, readers: Sequence[int], decisions: Sequence[Decision], canonical: Canonical
) -> list[GoldMention] | None:
    here = [decision for decision in decisions if decision.start < stretch.end and stretch.start < decision.end]
    decision = here[-1] if here else None
    if decision and decision.votes_digest != stretch.digest:
        return None  # a vote has changed since, which reopens it
    if decision:
        opinions = [Opinion(**{**m, "concepts": tuple(m["concepts"])}) for m in decision.mentions]
    elif (majority := stretch.majority(readers, canonical)) is not None:
        opinions = majority
    else:
        return None
    return [_mention(passage, opinion, stretch.backers(opinion, canonical), decision) for opinion in opinions]


def _mention(passage: Passage, opinion: Opinion, experts: int, decision: Decision | None) -> GoldMention:
    values = asdict(opinion)
    concept, *others = values.pop("concepts") or ("",)
    return GoldMention(
        **values,
        passage=passage,
        text=passage.text[opinion.start : opinion.end],
        concept=concept,
        other_concepts=others,
        experts=experts,
        settled=decision is not None,
        own_dispute=bool(decision and decision.own_dispute),
    )
