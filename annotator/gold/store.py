"""Keeps what the gold rule makes of stored passages: their standing, their disputes and their gold."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.db import connection, transaction

from annotator.gold.votes import Docket, dockets
from annotator.models import Corpus, Dispute, GoldMention, Passage
from annotator.models.passages import PassageQuerySet
from annotator.progress import Progress, Silent

BATCH = 100
DERIVED = ("id", "term", "first_word", "form_digest")  # set when a row is saved


@transaction.atomic
def recompute_gold(passage_ids: Collection[int]) -> None:
    """Work out these passages' count of finished readings, standing and gold again. Give at most `BATCH`."""
    chosen = Passage.objects.filter(pk__in=passage_ids).select_related("corpus").order_by("pk")
    passages = list(chosen.select_for_update(of=["self"], no_key=True))
    had_readings = [passage for passage in passages if passage.standing != Passage.Standing.WAITING]
    gold: list[GoldMention] = []
    disputes: list[Dispute] = []
    for docket in dockets(passages):
        passage = docket.passage
        passage.finished_readings, passage.standing = len(docket.readers), _standing(docket)
        passage.gold_is_outdated = False
        disputes += _disputes(docket)
        _complete_decisions(docket)
        if passage.standing == Passage.Standing.GOLD:
            gold += _gold(docket)
    _replace_rows(GoldMention, had_readings, gold)  # no other passage has either
    _replace_rows(Dispute, had_readings, disputes)
    Passage.objects.bulk_update(passages, ["finished_readings", "standing", "gold_is_outdated"])
    for corpus in {passage.corpus for passage in had_readings if passage.standing == Passage.Standing.WAITING}:
        corpus.rewind_queue()


@contextmanager
def changing_what_gold_rests_on() -> Iterator[None]:
    """A transaction in which to change a setting, a replacement or the release, and to call `mark_outdated`.

    No save runs beside it, so none can store gold by the old rules after the marking. SQLite has one writer anyway.
    """
    with transaction.atomic():
        if connection.vendor == "postgresql":
            list(Corpus.objects.select_for_update(no_key=True).order_by("pk").values("pk"))  # as the queue locks
            with connection.cursor() as cursor:
                cursor.execute(f"LOCK TABLE {Passage._meta.db_table} IN EXCLUSIVE MODE")
        yield


def mark_outdated(passages: PassageQuerySet) -> None:
    """Withdraw these passages' gold and disputes until `recompute_outdated` reaches them."""
    read = passages.filter(finished_readings__gt=0)
    GoldMention.objects.filter(passage__in=read).delete()
    Dispute.objects.filter(passage__in=read).delete()
    read.update(standing=Passage.Standing.WAITING, gold_is_outdated=True)


def recompute_outdated(progress: Progress | None = None, limit: int | None = None) -> None:
    """Call before gold is counted or served. It costs one look at an index when nothing is out of date."""
    outdated = Passage.objects.filter(gold_is_outdated=True)
    ids = list(outdated.values_list("pk", flat=True)[:limit])
    for first in range(0, len(ids), BATCH):
        (progress or Silent()).show("Working out gold again", first, len(ids))
        # Another process may be at the same work.
        if remaining := list(outdated.filter(pk__in=ids[first : first + BATCH]).values_list("pk", flat=True)):
            recompute_gold(remaining)


def _replace_rows(model: Any, passages: Sequence[Passage], rows: Sequence[Any]) -> None:
    """Give the passages these rows. A passage whose rows are as they were is not written to."""
    fields = [field.attname for field in model._meta.concrete_fields if field.attname not in DERIVED]

    def by_passage(found: Collection[Any]) -> dict[int, Counter[tuple[str, ...]]]:
        contents: dict[int, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for row in found:
            contents[row.passage_id][tuple(str(getattr(row, name)) for name in fields)] += 1
        return contents

    stored, wanted = by_passage(model.objects.filter(passage__in=passages)), by_passage(rows)
    changed = {pk for pk in stored.keys() | wanted.keys() if stored.get(pk) != wanted.get(pk)}
    if replaced := changed & stored.keys():
        model.objects.filter(passage__in=replaced).delete()
    model.objects.bulk_create(row for row in rows if row.passage_id in changed)


def _complete_decisions(docket: Docket) -> None:
    """One from an earlier version lacks its digest of links, which can be told while the votes are as they were."""
    for case in docket.cases:
        if case.state == "settled" and case.ruling and not case.ruling.links_digest:
            decision = docket.decisions_on(case)[-1]
            decision.links_digest = case.stretch.links_digest
            decision.save(update_fields=["links_digest"])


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
                settled=case.is_by_curator,
                own_dispute=case.is_by_curator and bool(case.ruling and case.ruling.own_dispute),
            )
            mentions.setdefault(opinion.key(docket.canonical), mention)
    return list(mentions.values())
