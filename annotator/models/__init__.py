"""What the database holds."""

from annotator.models.annotations import Annotation, Origin, Receipt, Revision
from annotator.models.assignments import Assignment
from annotator.models.categories import CategoryVersion
from annotator.models.corpora import Corpus, EarlierGuideline, Membership, Role
from annotator.models.corrections import Correction, ReplacedPassage, UnplacedWork
from annotator.models.count_samples import CountSample
from annotator.models.documents import Document
from annotator.models.exports import ExportedFile, ExportedPassage
from annotator.models.exposures import Exposure, Help
from annotator.models.gold import Decision, Dispute, GoldMention
from annotator.models.imports import AnnotationImport, ContinuedReading
from annotator.models.jobs import Job
from annotator.models.link_index import CoveredPassage, DocumentTally, LinkChange, LinkForm, LinkIndex, StoredLink
from annotator.models.name_index import IndexChange, IndexedName, IndexedOccurrence, NameIndex, NameTally, RuleChange
from annotator.models.passages import Passage, Reading
from annotator.models.people import User
from annotator.models.questions import Notice, Reply
from annotator.models.releases import OntologyRelease
from annotator.models.removals import Removal, RemovedWork
from annotator.models.runs import Coverage, DroppedCandidate, Rejection, Run, Suggestion
from annotator.models.spans import Flag
from annotator.models.term_decisions import AppliedSheet, KeptDifference, ReviewedLine, Source, TermDecision, Verdict
from annotator.models.tokens import AccessLink, Token

__all__ = [
    "AccessLink",
    "Annotation",
    "AnnotationImport",
    "AppliedSheet",
    "Assignment",
    "CategoryVersion",
    "ContinuedReading",
    "Corpus",
    "Correction",
    "CountSample",
    "Coverage",
    "CoveredPassage",
    "Decision",
    "Dispute",
    "Document",
    "DocumentTally",
    "DroppedCandidate",
    "EarlierGuideline",
    "ExportedFile",
    "ExportedPassage",
    "Exposure",
    "Flag",
    "GoldMention",
    "Help",
    "IndexChange",
    "IndexedName",
    "IndexedOccurrence",
    "Job",
    "KeptDifference",
    "LinkChange",
    "LinkForm",
    "LinkIndex",
    "Membership",
    "NameIndex",
    "NameTally",
    "Notice",
    "OntologyRelease",
    "Origin",
    "Passage",
    "Reading",
    "Receipt",
    "Rejection",
    "Removal",
    "RemovedWork",
    "ReplacedPassage",
    "Reply",
    "ReviewedLine",
    "Revision",
    "Role",
    "RuleChange",
    "Run",
    "Source",
    "StoredLink",
    "Suggestion",
    "TermDecision",
    "Token",
    "UnplacedWork",
    "User",
    "Verdict",
]
