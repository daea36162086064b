"""What the annotation page is drawn from, for a passage of a corpus and for a practice passage."""

from dataclasses import asdict
from typing import Any, NamedTuple

from django.urls import reverse

from annotator import vocabulary
from annotator.annotating.concept_choices import namespaces_of, quick_picks
from annotator.annotating.help import Proposal, allows_hints, assist
from annotator.annotating.practice import Lesson, is_newcomer, lessons
from annotator.annotating.unplaced import own_unplaced
from annotator.models import Annotation, Corpus, Passage, Reading, User
from annotator.models.annotations import EDITABLE
from annotator.web.highlights import Highlight, marked
from linking.spans import COMMENT_LIMIT, MARKS
from ontology.release import Release

PREVIEW = 170  # characters of a neighbouring paragraph that show before it is unfolded
SHOWN_WHOLE = 260
ANNOTATION_FIELDS = (*EDITABLE, "id", "label", "other_concepts", "origin", "suggestion")
PROPOSAL_FIELDS = (
    *("start", "end", "text", "concept", "label", "flag", *MARKS, "typo"),
    *("confidence", "reason", "from_lexicon", "suggestion", "rejected"),
)


class Neighbour(NamedTuple):
    near: str
    far: str


def is_for_curating(user: User, passage: Passage) -> bool:
    """Whether a curator would only add a vote that the passage does not need. The sample is there to be tried."""
    if passage.finished_readings < passage.corpus.readings_required or passage.corpus.is_sample:
        return False
    return Passage.objects.filter(pk=passage.pk).labels_visible_to(user).exclude(readings__user=user).exists()


def passage_page(user: User, passage: Passage, *, switched_off: bool) -> dict[str, Any]:
    """`switched_off` is the expert's standing wish not to be shown automatic labels."""
    corpus = passage.corpus
    automatic = allows_hints(passage) and corpus.suggestions == Corpus.Suggestions.ON and not switched_off
    work = passage_state(user, passage, proposals=automatic)
    place = [corpus.pk, passage.number]
    setup = _setup(corpus, vocabulary.current_release(), passage.text, work, automatic)
    setup["passage"] |= {"id": passage.pk, "number": passage.number, "url": passage.get_absolute_url()}
    setup["urls"] |= {
        "work": reverse("passage_work", args=place, query={"passage": passage.pk}),
        "repeats": reverse("passage_repeats", args=place, query={"passage": passage.pk}),
        "next": f"{reverse('next_passage', args=[corpus.pk])}?after={passage.number}",
    }
    own = [Highlight(a["start"], a["end"]) for a in work["annotations"] if not a["removed"]]
    numbers = corpus.passages.visible().order_by("number").values_list("number", flat=True)
    finished = Reading.objects.filter(user=user, corpus=corpus).included().finished().count()
    is_counted = work["reading"]["status"] == Reading.Status.FINISHED and not passage.is_excluded
    setup["finished_elsewhere"] = finished - is_counted
    return {
        "setup": setup,
        "comment_limit": COMMENT_LIMIT,
        "corpus": corpus,
        "passage": passage,
        "text": marked(passage.text, own),
        "unplaced": own_unplaced(user, passage),
        "can_suggest": allows_hints(passage),
        "can_curate": Passage.objects.filter(pk=passage.pk).labels_visible_to(user).exists(),
        "previous": numbers.filter(number__lt=passage.number).last(),
        "next": numbers.filter(number__gt=passage.number).first(),
        "last": corpus.last_number(),
        "finished": finished,
        "is_newcomer": is_newcomer(user),
        **neighbours(passage),
    }


def practice_page(corpus: Corpus, lesson: Lesson, number: int) -> dict[str, Any]:
    release = vocabulary.current_release()
    proposals = [
        Proposal(*lesson.offsets_of(row["text"]), concepts=(concept.id,), label=concept.label, **row)
        for row in lesson.proposals
        if (concept := release.resolve(row["concept"]))
    ]
    work = {"annotations": [], "reading": {}, "proposals": [proposal_state(p) for p in proposals], "others": []}
    setup = _setup(corpus, release, lesson.text, work, automatic=True)
    setup["urls"]["feedback"] = reverse("practice_feedback", args=[corpus.pk, number])
    return {
        "setup": setup,
        "comment_limit": COMMENT_LIMIT,
        "corpus": corpus,
        "lesson": lesson,
        "text": marked(lesson.text),
        "number": number,
        "count": len(lessons()),
    }


def _setup(corpus: Corpus, release: Release, text: str, work: dict[str, Any], automatic: bool) -> dict[str, Any]:
    return {
        "passage": {"id": 0, "text": text},
        "work": work,
        "automatic": automatic,
        "release": release.digest,
        "marks": MARKS,
        "namespaces": namespaces_of(release, corpus),
        "quick_picks": [asdict(choice) for choice in quick_picks(release, corpus)],
        "urls": {name: reverse(f"annotate_{name}", args=[corpus.pk]) for name in ("search", "concept")},
    }


def neighbours(passage: Passage) -> dict[str, Neighbour | None]:
    texts = passage.document.passages.visible().order_by("line").values_list("text", flat=True)
    before = texts.filter(line__lt=passage.line).last() or ""
    after = texts.filter(line__gt=passage.line).first() or ""
    tail = before.rfind(" ", 0, len(before) - PREVIEW) + 1 if len(before) > SHOWN_WHOLE else 0
    head = space if len(after) > SHOWN_WHOLE and (space := after.find(" ", PREVIEW)) > 0 else len(after)
    return {
        "before": Neighbour(marked(before[tail:]), marked(before[:tail])) if before else None,
        "after": Neighbour(marked(after[:head]), marked(after[head:])) if after else None,
    }


def annotation_state(annotation: Annotation) -> dict[str, Any]:
    return {name: annotation.serializable_value(name) for name in ANNOTATION_FIELDS}


def proposal_state(proposal: Proposal) -> dict[str, Any]:
    runners_up = [asdict(candidate) for candidate in proposal.runners_up]
    return {name: getattr(proposal, name) for name in PROPOSAL_FIELDS} | {"runners_up": runners_up}


def reading_state(user: User, passage: Passage) -> dict[str, Any]:
    reading = Reading.objects.filter(user=user, passage=passage).values("status", "skip_reason").first()
    return dict(reading or {"status": Reading.Status.IN_PROGRESS, "skip_reason": ""})


def passage_state(user: User, passage: Passage, *, proposals: bool) -> dict[str, Any]:
    """Removed annotations are among them, so that a page that was left open learns of the removal."""
    help_given = assist(user, passage, proposals=proposals)
    return {
        "annotations": list(passage.annotations.filter(user=user).order_by("created_at").values(*ANNOTATION_FIELDS)),
        "reading": reading_state(user, passage),
        "proposals": [proposal_state(proposal) for proposal in help_given.proposals],
        "others": help_given.others_spans,
    }
