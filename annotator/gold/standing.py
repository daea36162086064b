"""Keeps what the gold rule makes of stored passages: their standing, their disputes and their gold."""

from collections.abc import Collection, Iterator
from dataclasses import asdict

from django.db import transaction

from annotator.gold.dockets import Docket, dockets
from annotator.models import Corpus, Dispute, GoldMention, Passage

BATCH = 100


@transaction.atomic
def refresh(passage_ids: Collection[int]) -> None:
    """Work out these passages' count of finished readings, standing and gold again. Give at most `BATCH`."""
    chosen = Passage.objects.filter(pk__in=passage_ids).select_related("corpus").order_by("pk")
    passages = list(chosen.select_for_update(of=["self"], no_key=True))
    had_readings = [passage for passage in passages if passage.standing != Passage.Standing.WAITING]
    gold: list[GoldMention] = []
    disputes: list[Dispute] = []
    for docket in dockets(passages):
        docket.passage.finished_readings, docket.passage.standing = len(docket.readers), _standing(docket)
        disputes += _disputes(docket)
        if docket.passage.standing == Passage.Standing.GOLD:
            gold += _gold(docket)
    if had_readings:  # no other passage has either
        GoldMention.objects.filter(passage__in=had_readings).delete()
        Dispute.objects.filter(passage__in=had_readings).delete()
    GoldMention.objects.bulk_create(gold)
    Dispute.objects.bulk_create(disputes)
    Passage.objects.bulk_update(passages, ["finished_readings", "standing"])
    for corpus in {passage.corpus for passage in had_readings if passage.standing == Passage.Standing.WAITING}:
        corpus.rewind_queue()


def refresh_corpus(corpus: Corpus) -> None:
    """For when the required readings or the ontology change."""
    ids = list(corpus.readings.finished().values_list("passage", flat=True).distinct())
    for first in range(0, len(ids), BATCH):
        refresh(ids[first : first + BATCH])


def _standing(docket: Docket) -> str:
    if not docket.has_its_readings:
        return Passage.Standing.WAITING
    return Passage.Standing.DISPUTED if any(case.gold is None for case in docket.cases) else Passage.Standing.GOLD


def _disputes(docket: Docket) -> Iterator[Dispute]:
    for case in docket.cases:
        if case.state:
            start, end, kind = case.stretch.start, case.stretch.end, Dispute.Kind[case.kind.upper()]
            yield Dispute(passage=docket.passage, start=start, end=end, kind=kind, state=case.state)


def _gold(docket: Docket) -> list[GoldMention]:
    """Two decisions, or a release's settlements, may lead to the same mention; gold holds it once."""
    mentions: dict[object, GoldMention] = {}
    for case in docket.cases:
        for opinion in map(docket.settlements.applied_to, case.gold or ()):
            values = asdict(opinion)
            concept, *others = values.pop("concepts") or ("",)
            mention = GoldMention(
                **values,
                corpus=docket.passage.corpus,
                passage=docket.passage,
                text=docket.passage.text[opinion.start : opinion.end],
                concept=concept,
                other_concepts=others,
                experts=case.stretch.backers(opinion, docket.canonical),
                settled=case.ruling is not None,
                own_dispute=bool(case.ruling and case.ruling.own_dispute),
            )
            mentions.setdefault(opinion.key(docket.canonical), mention)
    return list(mentions.values())
