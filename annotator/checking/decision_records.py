"""Stored decisions and their authors, as the plain records that file formats take."""

from annotator.formats.annotations.header import TermDecisionRecord
from annotator.formats.annotations.records import Person, values_of
from annotator.models import Corpus, TermDecision, User


def person_of(user: User) -> Person:
    return Person.model_construct(pseudonym=user.pseudonym, expertise=user.expertise, model_labelled=user.is_sample)


def decision_record(decision: TermDecision, corpus: Corpus, with_comment: bool) -> TermDecisionRecord:
    return TermDecisionRecord(
        **values_of(decision, TermDecisionRecord, "corpus", "reviewer", "withdrawn_by", "comment"),
        corpus=corpus.name,
        reviewer=person_of(decision.user) if decision.user else None,
        withdrawn_by=person_of(decision.withdrawn_by) if decision.withdrawn_by else None,
        comment=decision.comment if with_comment else "",
    )
