"""Deciding names in tests."""

from annotator import vocabulary
from annotator.annotating import actions
from annotator.checking.links import Checker
from annotator.checking.neighbours import neighbour_key
from annotator.checking.occurrences import occurrences_in
from annotator.checking.records import Judgement, Line, Name, Scope
from annotator.checking.rules import Rules
from annotator.checking.text_matching import NameMatcher
from annotator.models import Source, Verdict
from annotator.models.spans import term_of
from tests.builders import make_passages, suggest

RIGHT = object()


def decide_name(user, corpus, text, suggested, concept=RIGHT, *, before="", after="", source=Source.SUGGESTED, **more):
    """A `concept` of None says that it is no disease. `more` has fields of a judgement, and the action's keywords."""
    scope = Scope(Name(term_of(text), source, suggested), neighbour_key(before), neighbour_key(after))
    fields = {name: more.pop(name) for name in ("flags", "broader", "words_before", "words_after") if name in more}
    verdict = more.pop("verdict", Verdict.NONE if concept is None else Verdict.LINK)
    judgement = Judgement(verdict, suggested if concept is RIGHT else concept or "", **fields)
    return actions.decide_term(user, corpus, scope, text, judgement, release=vocabulary.current_release(), **more)


def line(passage, quote, **fields):
    start = passage.text.index(quote)
    return Line(passage.pk, start, start + len(quote), quote, **fields)


def checked(passage):
    """Its checked links, as their words, concepts and bases."""
    links = Checker(passage.corpus).links_in({passage.pk: passage.text})[passage.pk]
    return [(link.text, link.concept, link.basis) for link in links]


def suggested(corpus, quote, *texts, concept="DOID:399", **fields):
    """One new document, in each of whose passages the corpus's newest run suggests these words."""
    passages = make_passages(corpus, *texts)
    for passage in passages:
        suggest(passage, {quote: concept}, corpus.runs.first(), **fields)
    return passages


def live_occurrences(corpus):
    """Those that reviewers may be shown, worked out from the runs and texts without the index."""
    texts = dict(corpus.passages.included().assisted().values_list("pk", "text"))
    by_passage = occurrences_in(corpus, texts, NameMatcher(Rules.of(corpus).added_names()))
    return [occurrence for occurrences in by_passage.values() for occurrence in occurrences]
