"""Keeps what the gold rule makes of stored passages: their standing, their disputes and their gold."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction

from annotator.gold.rule import link_key
from annotator.gold.votes import PassageVotes, load_votes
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
    for votes in load_votes(passages):
        passage = votes.passage
        passage.finished_readings, passage.standing = len(votes.readers), _standing(votes)
        passage.gold_is_outdated = False
        disputes += _disputes(votes)
        _complete_decisions(votes)
        if passage.standing == Passage.Standing.GOLD:
            gold += _gold(votes)
    _replace_rows(GoldMention, had_readings, gold)  # no other passage has either
    _replace_rows(Dispute, had_readings, disputes)
    Passage.objects.bulk_update(passages, ["finished_readings", "standing", "gold_is_outdated"])
    for corpus in {passage.corpus for passage in had_readings if passage.standing == Passage.Standing.WAITING}:
        corpus.rewind_queue()


@contextmanager
def gold_rules_transaction() -> Iterator[None]:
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


def _complete_decisions(votes: PassageVotes) -> None:
    """One from an earlier version lacks its digest of links, which can be told while the votes are as they were."""
    for result in votes.results:
        is_incomplete = result.state == "settled" and result.decision and not result.decision.links_digest
        if is_incomplete and (decision := votes.decision_behind(result)):
            decision.links_digest = result.group.links_digest
            decision.save(update_fields=["links_digest"])


def _standing(votes: PassageVotes) -> str:
    if not votes.has_its_readings:
        return Passage.Standing.WAITING
    return Passage.Standing.DISPUTED if any(result.gold is None for result in votes.results) else Passage.Standing.GOLD


def _disputes(votes: PassageVotes) -> Iterator[Dispute]:
    for result in votes.results:
        if result.state:
            start, end, kind = result.group.start, result.group.end, Dispute.Kind[result.kind.upper()]
            yield Dispute(passage=votes.passage, start=start, end=end, kind=kind, state=result.state)


def _gold(votes: PassageVotes) -> list[GoldMention]:
    """Two decisions, or two replaced concepts, may lead to the same mention; gold holds it once."""
    mentions: dict[object, GoldMention] = {}
    for result in votes.results:
        for span in map(votes.replacements.applied_to, result.gold or ()):
            mention = GoldMention(
                **GoldMention.columns_for(span),
                corpus=votes.passage.corpus,
                passage=votes.passage,
                experts=result.group.backers(span, votes.canonical),
                settled=result.is_by_curator,
                own_dispute=result.is_by_curator and bool(result.decision and result.decision.own_dispute),
            )
            mentions.setdefault(link_key(span, votes.canonical), mention)
    return list(mentions.values())
