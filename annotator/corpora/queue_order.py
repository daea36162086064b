"""Putting a corpus's queue in order: its sample, and likely historical terms first."""

from collections import defaultdict
from collections.abc import Iterator

from django.conf import settings
from django.db import transaction
from django.db.models import Count
from filelock import FileLock

from annotator import vocabulary
from annotator.corpora.sampling import draw_sample
from annotator.models import Corpus, Flag, Passage, Suggestion
from annotator.models.passages import PassageQuerySet
from annotator.progress import Progress
from ontology.lexicon import Lexicon, Sense
from ontology.mapping import ConceptMapper

BATCH = 2000  # passages a transaction
HISTORICAL_PRIORITY = 2**30  # taken off the rank, which puts a passage before every other of a sample


def order_queue(corpus: Corpus, progress: Progress) -> None:
    """Make each passage's rank agree with the corpus's settings. It may be stopped, and run again."""
    with FileLock(settings.DATA_DIR / f"queue-{corpus.pk}.lock"):
        corpus.refresh_from_db()
        sample_ranks = _sample_ranks(corpus, progress) if corpus.sample_size else None
        finder = PeriodNameFinder(_lexicon()) if corpus.historical_first else None
        for batch in _batches(corpus, "Ordering the queue", progress):
            _order_batch(corpus, batch, sample_ranks, finder)


class PeriodNameFinder:
    """Finds the lexicon's historical and obsolete names."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._by_first_word: dict[str, dict[tuple[str, ...], tuple[Sense, ...]]] = defaultdict(dict)
        for sense in lexicon:
            is_flagged = any(form.flag != Flag.NONE for form in sense.forms)
            if is_flagged and (name := tuple(lexicon.language.fold(sense.name).split())):
                self._by_first_word[name[0]][name] = lexicon.senses(sense.name)

    def finds_any(self, text: str) -> bool:
        for senses, spellings in self._names_in(text).items():
            meant = self._lexicon.in_context(senses, text)[0]
            forms = (self._lexicon.printed_form(words, meant.forms, meant.label) for words in spellings)
            if meant.concept and any(form and form.flag != Flag.NONE for form in forms):
                return True
        return False

    def _names_in(self, text: str) -> dict[tuple[Sense, ...], set[str]]:
        """The senses of each name, with the ways in which the text spells it."""
        language = self._lexicon.language
        words = language.plain_words(text)
        keys = tuple(map(language.fold_word, words))
        found = defaultdict(set)
        for first, key in enumerate(keys):
            for name, senses in self._by_first_word.get(key, {}).items():
                if keys[first : first + len(name)] == name:
                    found[senses].add(" ".join(words[first : first + len(name)]))
        return found


def _order_batch(
    corpus: Corpus, batch: PassageQuerySet, sample_ranks: dict[int, int] | None, finder: PeriodNameFinder | None
) -> None:
    stored = {pk: (rank, in_sample) for pk, rank, in_sample in batch.values_list("pk", "rank", "in_sample")}
    ranks = dict.fromkeys(stored, 0) if sample_ranks is None else sample_ranks
    historical = _likely_historical(batch.filter(pk__in=stored.keys() & ranks.keys()), finder) if finder else set()
    changes = defaultdict(list)
    for pk in stored:
        rank = ranks.get(pk, 0)
        if pk in historical:
            rank -= HISTORICAL_PRIORITY
        wanted = rank, pk in ranks
        if wanted != stored[pk]:
            changes[wanted].append(pk)
    if changes:
        with transaction.atomic():
            for (rank, in_sample), ids in changes.items():
                Passage.objects.filter(pk__in=ids).update(rank=rank, in_sample=in_sample)
            corpus.rewind_queue()


def _lexicon() -> Lexicon:
    """With the release's labels, which are no period names, and which a lead's rows may lack."""
    lexicon, release = vocabulary.current_lexicon(), vocabulary.active_release()
    return lexicon if release is None else ConceptMapper(release).map_lexicon(lexicon)


def _sample_ranks(corpus: Corpus, progress: Progress) -> dict[int, int]:
    included = corpus.passages.visible().filter(is_excluded=False)
    sizes = dict(included.values_list("document__year").annotate(Count("pk")))
    rows = (
        row
        for batch in _batches(corpus, "Drawing the sample", progress)
        for row in batch.filter(is_excluded=False).values_list("pk", "document__name", "line", "document__year")
    )
    return draw_sample(rows, sizes, corpus.sample_size or 0, corpus.sample_seed)


def _likely_historical(passages: PassageQuerySet, finder: PeriodNameFinder) -> set[int]:
    suggestions = Suggestion.objects.filter(passage__in=passages).exclude(flag=Flag.NONE).shown()
    flagged = set(suggestions.values_list("passage", flat=True))
    return {pk for pk, text in passages.values_list("pk", "text") if pk in flagged or finder.finds_any(text)}


def _batches(corpus: Corpus, task: str, progress: Progress) -> Iterator[PassageQuerySet]:
    last = corpus.last_number()
    for done in range(0, last, BATCH):
        progress.show(task, done, last)
        yield Passage.objects.filter(corpus=corpus, number__gt=done, number__lte=done + BATCH)
