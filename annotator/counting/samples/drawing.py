"""Drawing a sample for a question, enlarging it, and stopping it."""

import hashlib
import json
import secrets
from dataclasses import replace

from django.core.exceptions import PermissionDenied
from django.db import transaction

from annotator.counting.categories.lookup import version_for
from annotator.counting.concept_ids import ALONE, Diseases
from annotator.counting.finding import Finder
from annotator.counting.links import Links
from annotator.counting.records import Query, Selection, Tier
from annotator.counting.samples.frame import Frame, random_order
from annotator.counting.samples.likely import Place, likely_misses
from annotator.formats.annotations.count_samples import LARGEST_SIZE
from annotator.models import Corpus, CountSample
from annotator.models.categories import PIN
from ontology.errors import InputError

DEFAULT_SIZE = 200  # passages: a few sittings for two readers
FEWEST_READ = 40  # before anything is shown; the benchmark checks the intervals from there on
LARGEST_SEED = 2**31 - 1


def why_no_sample(query: Query, tier: Tier) -> str:
    """Empty if a sample can correct this query's count."""
    if not (query.concepts or query.without_concepts):
        return "Words are counted exactly, so there is nothing to correct."
    if tier == Tier.GOLD:
        return "Gold is what readers found, so it is not corrected. The checked and suggested tiers are."
    if query.name or query.without_names or query.beside:
        return "A sample corrects a whole disease or category, and not one of its names or its company."
    return ""


def question_of(query: Query) -> str:
    """The same for every version of a category."""
    return query.text.partition(PIN)[0] if query.pinned_text else query.text


def samples_for(query: Query, corpus: Corpus) -> list[CountSample]:
    """With those of a category's other versions, and of a concept that this one has taken the place of."""
    samples, question = corpus.count_samples.defer("frame"), question_of(query)
    if not query.concept:
        return list(samples.filter(query=question))
    return [sample for sample in samples if _as_asked_now(sample.query, corpus) == question]


def _as_asked_now(question: str, corpus: Corpus) -> str:
    concept_id, alone, rest = question.partition(ALONE)
    return Diseases(corpus).successor(concept_id) + alone + rest


def definition_of(query: Query, corpus: Corpus) -> str:
    """It changes with what a category holds, and not with its name or note."""
    if not query.pinned_text:
        return ""
    entries = version_for(query.pinned_text, corpus).entries
    held = sorted((entry.subject, entry.narrower, entry.excluded) for entry in entries)
    return hashlib.sha256(json.dumps(held).encode()).hexdigest()


def draw_sample(
    selection: Selection, query: Query, size: int = DEFAULT_SIZE, seed: int | None = None
) -> tuple[CountSample, bool]:
    """The sample, and whether it is new. Raises `InputError`.

    If there is one of the same text for the same question, that is given instead, unless another seed is asked for.
    """
    viewer, corpus = selection.viewer, selection.corpus
    if viewer and not viewer.curates:
        raise PermissionDenied("Only a curator of this corpus can do this.")
    if reason := why_no_sample(query, selection.tier):
        raise InputError(reason)
    _check_size(size)
    if seed is not None and viewer and viewer.takes_passages:
        raise InputError(
            "You can't choose the seed while you have a queue: it would tell you which passages have hits."
        )
    if not Links(selection).is_complete:  # asked as the viewer, who is told when the shell would wait
        raise InputError("A run or an import is still adding text. Draw the sample when that is done.")
    finder = Finder(replace(selection, viewer=None))
    for by in selection.facets:
        if finder.groups.details.key_of(by) != by:
            raise InputError(f"“{by}” is not the key of a detail of this corpus.")
    frame = frame_for(finder, query)
    if not len(frame):
        raise InputError("No run has covered any of this text, so there is nothing to draw from.")
    # A fresh seed, since the linker may have learned from the passages that an earlier seed drew.
    chosen_seed = secrets.randbelow(LARGEST_SEED) if seed is None else seed
    sample = CountSample(
        corpus=corpus,
        query=question_of(query),
        title=query.title,
        definition=definition_of(query, corpus),
        tier=selection.tier,
        since=selection.since,
        until=selection.until,
        facets=_facets_to_keep(selection),
        seed=chosen_seed,
        size=min(size, len(frame)),
        order=random_order(frame, chosen_seed, size),
        strata=frame.sizes_by_name(),
        frame=frame.packed(),
        user=viewer.user if viewer else None,
    )
    alike = corpus.count_samples.filter(query=sample.query, definition=sample.definition)
    alike = alike if seed is None else alike.filter(seed=seed)
    earlier = list(alike)
    if same := next((each for each in earlier if _has_same_text(each, frame)), None):
        return same, False
    with transaction.atomic():
        list(Corpus.objects.select_for_update(no_key=True).filter(pk=corpus.pk).values("pk"))
        meanwhile = alike.exclude(pk__in=[each.pk for each in earlier]).filter(frame=sample.frame).first()
        if meanwhile:
            return meanwhile, False
        sample.save()
    return sample, True


def frame_for(finder: Finder, query: Query) -> Frame:
    """All of the finder's selection that a run has covered."""
    rows = finder.selection.corpus.passages.included().values_list("pk", "document", "number")
    places = {
        pk: Place(document, number)
        for pk, document, number in rows
        if number and finder.groups.is_selected(pk, document)
    }
    places = {pk: places[pk] for pk in finder.links.counted(list(places))}
    hits = {each.passage: each.hits for each in finder.passages(query) if each.passage in places}
    likely = likely_misses(finder, query, places, hits.keys())
    return Frame.of(
        [place.number for place in places.values()],
        [places[pk].number for pk in likely],
        {places[pk].number: count for pk, count in hits.items()},
    )


def enlarge_sample(sample: CountSample, size: int) -> None:
    """To this size in all, so that asking twice changes nothing. Its order goes on. Raises `InputError`."""
    _check_size(size)
    if size < sample.size:
        raise InputError(f"The sample has {sample.size:,} passages already. To have fewer read, stop it.")
    order = random_order(Frame.unpacked(sample.frame), sample.seed, size, sample.order)
    size = min(size, len(order))
    CountSample.objects.filter(pk=sample.pk, size__lt=size).update(size=size, order=order)
    sample.refresh_from_db()


def set_stopped(sample: CountSample, is_stopped: bool) -> None:
    """What has been read of a stopped sample still counts."""
    sample.is_stopped = is_stopped
    CountSample.objects.filter(pk=sample.pk).update(is_stopped=is_stopped)


def _facets_to_keep(selection: Selection) -> dict[str, list[str]]:
    """PostgreSQL stores no NUL, and no detail has one."""
    kept = {by: [group for group in groups if "\0" not in group] for by, groups in selection.facets.items()}
    return kept | {"document": []} if "document" in kept else kept


def _check_size(size: int) -> None:
    if not FEWEST_READ <= size <= LARGEST_SIZE:
        raise InputError(f"A sample has from {FEWEST_READ} to {LARGEST_SIZE:,} passages.")


def _has_same_text(sample: CountSample, frame: Frame) -> bool:
    """Apart from what has been excluded or removed since it was drawn."""
    earlier, wanted = set(Frame.unpacked(sample.frame).numbers()), set(frame.numbers())
    if not wanted <= earlier:
        return False
    included = sample.corpus.passages.included().values_list("number", flat=True)
    return wanted == earlier or (earlier - wanted).isdisjoint(included)
