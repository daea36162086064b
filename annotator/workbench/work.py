"""One expert's work on one passage, as the page's scripts hold it."""

from dataclasses import asdict
from typing import Any

from annotator.assistance import Proposal, assist
from annotator.models import Annotation, Passage, Reading, User
from annotator.models.annotations import EDITABLE
from ontology.match import cites_lexicon

ANNOTATION_FIELDS = (*EDITABLE, "id", "label", "other_concepts", "origin", "suggestion")


def state_of(annotation: Annotation) -> dict[str, Any]:
    return {name: annotation.serializable_value(name) for name in ANNOTATION_FIELDS}


def shown(proposal: Proposal) -> dict[str, Any]:
    return asdict(proposal) | {"from_lexicon": cites_lexicon(proposal.reason)}


def status_of(user: User, passage: Passage) -> dict[str, Any]:
    reading = Reading.objects.filter(user=user, passage=passage).values("status", "skip_reason").first()
    return dict(reading or {"status": Reading.Status.IN_PROGRESS, "skip_reason": ""})


def work_of(user: User, passage: Passage, *, proposals: bool) -> dict[str, Any]:
    """Removed annotations are among them, so that a page that was left open learns of the removal."""
    help_given = assist(user, passage, proposals=proposals)
    return {
        "annotations": list(passage.annotations.filter(user=user).order_by("created_at").values(*ANNOTATION_FIELDS)),
        "reading": status_of(user, passage),
        "proposals": [shown(proposal) for proposal in help_given.proposals],
        "others": help_given.others_spans,
    }
