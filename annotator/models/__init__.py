"""What the database holds."""

from annotator.models.annotations import Annotation, Conflict, Duplicate, Origin, Revision
from annotator.models.corpora import Corpus, Membership, Role
from annotator.models.gold import Decision, GoldMention
from annotator.models.people import User
from annotator.models.readings import Exposure, Help, Reading
from annotator.models.releases import OntologyRelease
from annotator.models.runs import Coverage, Rejection, Run, Suggestion
from annotator.models.spans import Flag
from annotator.models.texts import Document, Passage

__all__ = [
    "Annotation",
    "Conflict",
    "Corpus",
    "Coverage",
    "Decision",
    "Document",
    "Duplicate",
    "Exposure",
    "Flag",
    "GoldMention",
    "Help",
    "Membership",
    "OntologyRelease",
    "Origin",
    "Passage",
    "Reading",
    "Rejection",
    "Revision",
    "Role",
    "Run",
    "Suggestion",
    "User",
]
