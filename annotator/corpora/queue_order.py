"""Putting a corpus's queue in order: its sample, and likely historical terms first."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Count
from filelock import FileLock

from annotator import vocabulary
from annotator.models import Corpus, Flag, Passage, Suggestion
from annotator.models.passages import PassageQuerySet
from annotator.progress import Progress
from ontology.lexicon import Lexicon, Sense
from ontology.mapping import ConceptMapper

BATCH = 2000  # passages a transaction
HISTORICAL_LEAD = 2**30  # taken off the rank, which puts a passage before every turn of a sample


class PeriodNames:
    """Finds the lexicon's historical and obsolete names."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._by_first_word: dict[str, dict[tuple[str, ...], tuple[Sense, ...]]] = defaultdict(dict)
        for sense in lexicon:
            if any(form.flag != Flag.NONE for form in sense.forms) and (
                name := tuple(lexicon.language.fold(sense.name).split())
            ):
                self._by_first_word[name[0]][name] = lexicon.senses(sense.name)

    def stand_in(self, text: str) -> bool:
        for senses, printed in self._names_in(text).items():
            meant = self._lexicon.in_context(senses, text)[0]
            forms = (self._lexicon.printed_form(words, meant.forms, meant.label) for words in printed)
            if meant.concept and any(form and form.flag != Flag.NONE for form in forms):
                return True
        return False

    def _names_in(self, text: str) -> dict[tuple[Sense, ...], set[str]]:
        """The senses of each name, with the ways in which the text has it."""
        words = self._lexicon.language.plain_words(text)
        keys = tuple(map(self._lexicon.language.fold_word, words))
        found = defaultdict(set)
        for first, key in enumerate(keys):
            for name, senses in self._by_first_word.get(key, {}).items():
                if keys[first : first + len(name)] == name:
                    found[senses].add(" ".join(words[first : first + len(name)]))
        return found


def arrange(corpus: Corpus, progress: Progress) -> None:
    """Make each passage's place agree with the corpus's settings. It may be stopped, and run again."""
    with FileLock(settings.DATA_DIR / f"queue-{corpus.pk}.lock"):
        corpus.refresh_from_db()
        turns = _sample(corpus, progress) if corpus.sample_size else None
        names = PeriodNames(_lexicon()) if corpus.historical_first else None
        for batch in _batches(corpus, "Ordering the queue", progress):
            places = {pk: (rank, in_sample) for pk, rank, in_sample in batch.values_list("pk", "rank", "in_sample")}
            sampled = places.keys() if turns is None else places.keys() & turns.keys()
            historical = _likely_historical(batch.filter(pk__in=sampled), names) if names else set()
            moves = defaultdict(list)
            for pk, place in places.items():
                rank = (turns.get(pk, 0) if turns else 0) - HISTORICAL_LEAD * (pk in historical)
                if (rank, pk in sampled) != place:
                    moves[rank, pk in sampled].append(pk)
            if moves:
                _move(corpus, moves)


def _lexicon() -> Lexicon:
    """With the release's labels, which are no period names, and which a lead's rows may lack."""
    lexicon, release = vocabulary.current_lexicon(), vocabulary.active_release()
    return lexicon if release is None else ConceptMapper(release).map_lexicon(lexicon)


def _sample(corpus: Corpus, progress: Progress) -> dict[int, int]:
    included = corpus.passages.visible().filter(is_excluded=False)
    sizes = dict(included.values_list("document__year").annotate(Count("pk")))
    fields = ("pk", "document__name", "line", "document__year")
    batches = (batch.filter(is_excluded=False) for batch in _batches(corpus, "Drawing the sample", progress))
    entries = (Entry(*row) for batch in batches for row in batch.values_list(*fields))
    return draw(entries, sizes, corpus.sample_size or 0, corpus.sample_seed)


def _likely_historical(passages: PassageQuerySet, names: PeriodNames) -> set[int]:
    suggestions = Suggestion.objects.filter(passage__in=passages).exclude(flag=Flag.NONE).shown()
    flagged = set(suggestions.values_list("passage", flat=True))
    return {pk for pk, text in passages.values_list("pk", "text") if pk in flagged or names.stand_in(text)}


@transaction.atomic
def _move(corpus: Corpus, moves: dict[Any, list[int]]) -> None:
    for (rank, in_sample), ids in moves.items():
        Passage.objects.filter(pk__in=ids).update(rank=rank, in_sample=in_sample)
    corpus.rewind_queue()


def _batches(corpus: Corpus, task: str, progress: Progress) -> Iterator[PassageQuerySet]:
    last = corpus.last_number()
    for done in range(0, last, BATCH):
        progress.show(task, done, last)
        yield Passage.objects.filter(corpus=corpus, number__gt=done, number__lte=done + BATCH)


Year = int | None  # undated documents count as one more year


class Entry(NamedTuple):
    pk: int
    document: str
    line: int
    year: Year


def draw(entries: Iterable[Entry], sizes: Mapping[Year, int], wanted: int, seed: int) -> dict[int, int]:
    """The chosen passages, each with its document's turn. Read by turns, the years come round one after another.

    `sizes` counts the entries of each year. A lot depends on the seed, the document's name and the line alone, so the
    same texts give the same sample on any site, and a larger sample holds the smaller.
    """
    quotas = share_out(sizes, wanted, seed)
    best: dict[Year, list[tuple[int, int, str]]] = defaultdict(list)
    for entry in entries:
        heapq.heappush(best[entry.year], (_lot(seed, entry.document, entry.line), entry.pk, entry.document))
        if len(best[entry.year]) > quotas.get(entry.year, 0):
            heapq.heappop(best[entry.year])
    places: dict[str, tuple[int, int]] = {}
    for year, chosen in best.items():
        names = dict.fromkeys(name for _, _, name in sorted(chosen, reverse=True))
        places |= {name: (turn, _lot(seed, year)) for turn, name in enumerate(names)}
    turns = {name: turn for turn, name in enumerate(sorted(places, key=places.__getitem__))}
    return {pk: turns[name] for chosen in best.values() for _, pk, name in chosen}


def share_out(sizes: Mapping[Year, int], wanted: int, seed: int) -> dict[Year, int]:
    """The same number from each year, as far as it has them. Lots decide which years give one more."""
    quotas = dict.fromkeys(sizes, 0)
    years = sorted(sizes, key=lambda year: _lot(seed, year))
    while wanted and (years := [year for year in years if quotas[year] < sizes[year]]):
        each = max(wanted // len(years), 1)
        for year in years:
            taken = min(each, sizes[year] - quotas[year], wanted)
            quotas[year] += taken
            wanted -= taken
    return quotas


def _lot(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256("\n".join(map(str, parts)).encode()).digest()[:8])
