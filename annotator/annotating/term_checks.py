"""Checking a term decision and its lines. Nothing here is saved."""

from collections.abc import Sequence
from dataclasses import replace

from annotator.checking.neighbours import MOST_NEIGHBOURS, WORD, neighbours_of
from annotator.checking.records import Judgement, Line, Scope
from annotator.formats.texts.names import storable
from annotator.models import Corpus, Flag, Passage, Source, Verdict
from annotator.models.spans import KEY_LIMIT, term_of
from linking.spans import COMMENT_LIMIT
from ontology.errors import InputError
from ontology.grouping import first_of_each
from ontology.languages import printed_form

LONGEST_NAME = 1000  # characters, as a span's typo may have
MOST_LINES = 5000
MOST_FLAGS = 500
LARGEST_ID = 2**63 - 1


def check_decision(scope: Scope, text: str, judgement: Judgement, lines: Sequence[Line], comment: str) -> None:
    """Raises `InputError`."""
    _check_sizes(scope, text, judgement, lines, comment)
    _check_scope(scope, text)
    if judgement.verdict not in Verdict.values:
        raise InputError("The decision is of no known kind.")
    if any(flag not in Flag.values for flag in judgement.flags.values()):
        raise InputError(f"A flag is one of {', '.join(Flag.values)}.")
    if judgement.words_before > len(scope.before.split()) or judgement.words_after > len(scope.after.split()):
        raise InputError("A span can take in only the neighbours by which its name is split.")
    if max(-judgement.words_before, 0) + max(-judgement.words_after, 0) >= len(WORD.findall(text)):
        raise InputError("A span must keep at least one of its words.")


def plain_judgement(judgement: Judgement) -> Judgement:
    """Without what has no effect, so that two which mean the same are equal."""
    if judgement.verdict != Verdict.LINK:
        return Judgement(judgement.verdict)
    return replace(judgement, flags={printed_form(form): flag for form, flag in judgement.flags.items()})


def lines_of_scope(corpus: Corpus, scope: Scope, lines: Sequence[Line]) -> list[Line]:
    """One for each place, and none that this scope's concordance can't show. Such an exception raises `InputError`.

    Those of a passage that has been corrected or removed since are left in.
    """
    # By id alone, or SQLite would walk the whole corpus.
    by_id = Passage.objects.select_related("corpus").in_bulk({line.passage for line in lines})
    passages = {pk: passage for pk, passage in by_id.items() if passage.corpus_id == corpus.pk}
    exceptions_first = sorted(lines, key=lambda line: not line.is_exception)
    kept = []
    for line in first_of_each(exceptions_first, key=lambda line: (line.passage, line.start, line.end)):
        passage = passages.get(line.passage)
        belongs = term_of(line.text) == scope.name.term
        if passage and belongs:
            if passage.is_unassisted:  # its quote is not checked, since the answer would tell of its text
                belongs = False
            else:
                passage.check_quote(line.start, line.end, line.text)
                belongs = scope.has_neighbours(*neighbours_of(passage.text, line.start, line.end))
        if belongs:
            kept.append(line if line.is_exception else line._replace(concept=""))
        elif line.is_exception:
            raise InputError("A line that you unticked is not among this name's lines now; decide the name again.")
    return kept


def _check_sizes(scope: Scope, text: str, judgement: Judgement, lines: Sequence[Line], comment: str) -> None:
    if len(lines) > MOST_LINES or len(judgement.flags) > MOST_FLAGS:
        raise InputError(f"A decision holds up to {MOST_LINES:,} lines, and flags for {MOST_FLAGS} printed forms.")
    if any(not 0 < line.passage <= LARGEST_ID for line in lines):
        raise InputError("A line of the decision names no passage.")
    fields = {
        "name": (LONGEST_NAME, [text, *judgement.flags, *(line.text for line in lines)]),
        "concept": (KEY_LIMIT, [scope.name.suggested, judgement.concept, *(line.concept for line in lines)]),
        "list of neighbours": (KEY_LIMIT, [scope.before, scope.after]),
        "comment": (COMMENT_LIMIT, [comment]),
    }
    for field, (limit, values) in fields.items():
        if any(len(value) > limit for value in values):
            raise InputError(f"A {field} may have up to {limit:,} characters.")
        if any(storable(value) != value for value in values):
            raise InputError(f"The decision's {field} holds a character that is not text.")


def _check_scope(scope: Scope, text: str) -> None:
    if not scope.name.term or term_of(text) != scope.name.term:
        raise InputError(f"“{text[:80]}” is not a form of the name that is being decided.")
    if scope.name.source not in Source.values or (scope.name.source == Source.ADDED and scope.name.suggested):
        raise InputError("The decision is of no known kind.")
    for key in (scope.before, scope.after):
        words = key.split(" ") if key else []
        if len(words) > MOST_NEIGHBOURS:
            raise InputError(f"A name can be split by up to {MOST_NEIGHBOURS} words on each side.")
        if not all(word.isalnum() and word == word.lower() for word in words):
            raise InputError(f"A name can't be split by “{key[:80]}”; choose the neighbours in its concordance.")
