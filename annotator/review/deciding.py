"""What the deciding page is drawn from: the names that come next, and all that it shows of one."""

from dataclasses import asdict
from itertools import pairwise
from typing import Any

from django.urls import reverse

from annotator import vocabulary
from annotator.annotating.concept_choices import namespaces_of, quick_picks
from annotator.annotating.term_changes import decision_state
from annotator.checking import index
from annotator.checking.history import histories, in_force, standing
from annotator.checking.neighbours import WORD, words_after, words_before
from annotator.checking.records import Name, Scope, printed_form
from annotator.models import Corpus, Coverage, Flag, TermDecision, User
from annotator.review.concordance import FIRST_SCREEN, Concordance, ConcordanceLine, Part, concordance
from annotator.review.names import NameFilter, find_name, list_names

MOST_LINES = 480  # of one name, with every request for more


def page_setup(corpus: Corpus, filter_query: str, first: Scope | None, text: str) -> dict[str, Any]:
    """`first` is the name to begin at, if any, and `text` its words if they were typed."""
    release = vocabulary.current_release()
    routes = {
        "page": "review_names",
        "name": "review_name",
        "search": "annotate_search",
        "concept": "annotate_concept",
    }
    urls = {name: reverse(route, args=[corpus.pk]) for name, route in routes.items()}
    return {
        "corpus": corpus.pk,
        "urls": urls | {"next": f"{reverse('review_next', args=[corpus.pk])}?{filter_query}"},
        "filter": filter_query,
        "first": first and scope_state(first) | {"text": text},
        "lines": {"first": FIRST_SCREEN, "most": MOST_LINES},
        "namespaces": namespaces_of(release, corpus),
        "quick_picks": [asdict(pick) for pick in quick_picks(release, corpus)],
    }


def next_names(corpus: Corpus, wanted: NameFilter, offset: int) -> dict[str, Any]:
    found = list_names(corpus, wanted, offset)
    return {
        "names": [scope_state(Scope(row.name)) | {"text": row.text} for row in found.rows],
        "total": found.total,
        "progress": asdict(found.progress),
        "has_run": bool(found.rows) or Coverage.objects.filter(passage__corpus=corpus).shown().exists(),
    }


def scope_state(scope: Scope) -> dict[str, str]:
    return scope.name._asdict() | {"before": scope.before, "after": scope.after}


def name_state(user: User, corpus: Corpus, scope: Scope, text: str, limit: int) -> dict[str, Any]:
    """A name or a part of one, with its first `limit` lines. `text` stands in if it is printed nowhere."""
    listed = find_name(corpus, scope.name)
    found = concordance(user, corpus, scope, limit=limit)
    by_scope = histories(corpus, [scope.name.term])
    reaching = {rule.scope for rule in listed.rules} if listed else set()
    related = [history for each, history in by_scope.items() if each.name == scope.name or each in reaching]
    release = vocabulary.current_release()
    concept = release.resolve(scope.name.suggested) if scope.name.suggested else None
    other_senses = sorted(index.names_of(corpus, scope.name.term) - {scope.name})
    return {
        "scope": scope_state(scope),
        "text": found.forms[0][0] if found.forms else listed.text if listed else text,
        "label": concept.label if concept else listed.label if listed else "",
        "broader": bool(listed and listed.broader),
        "confidence": listed.confidence if listed else None,
        "total": found.total,
        "forms": _forms(found),
        "lines": [_line_state(corpus, line) for line in found.lines],
        "parts_before": [_part_state(part) for part in found.parts_before],
        "parts_after": [_part_state(part) for part in found.parts_after],
        "decisions": [_standing_state(user, each, history) for history in related for each in standing(history)],
        "other_senses": [_sense_state(name) for name in other_senses],
        "release": release.digest,
    }


def _forms(found: Concordance) -> list[dict[str, Any]]:
    """One for each form that can have a flag of its own, with its commonest printing and flag."""
    forms: dict[str, dict[str, Any]] = {}
    for text, count, flag in found.forms:
        form = printed_form(text)
        forms.setdefault(form, {"form": form, "text": text, "count": 0, "flag": flag or Flag.NONE})["count"] += count
    return sorted(forms.values(), key=lambda form: -form["count"])


def _part_state(part: Part) -> dict[str, Any]:
    return {"scope": scope_state(part.scope), "words": part.words, "count": part.count}


def _sense_state(name: Name) -> dict[str, Any]:
    concept = vocabulary.current_release().get(name.suggested)
    return {"scope": scope_state(Scope(name)), "label": concept.label if concept else name.suggested}


def _standing_state(user: User, decision: TermDecision, history: list[TermDecision]) -> dict[str, Any]:
    by = "You" if decision.user_id == user.pk else decision.user.username if decision.user else "The command line"
    return decision_state(decision) | {"by": by, "at": decision.at, "in_force": decision == in_force(history)}


def _line_state(corpus: Corpus, line: ConcordanceLine) -> dict[str, Any]:
    """Its text is cut into `pieces` at the edges of the name's words and neighbours, so no script counts offsets.

    `starts` and `ends` have the piece at which the span would start or end, by the number of words that it gains.
    """
    text, start = line.left + line.text + line.right, len(line.left)
    end = start + len(line.text)
    keys_before, keys_after = line.before.split(), line.after.split()
    before, after = words_before(text, start)[: len(keys_before)], words_after(text, end)[: len(keys_after)]
    inside = list(WORD.finditer(text, start, end))
    cuts = sorted({0, start, end, len(text), *(at for word in (*before, *inside, *after) for at in word.span())})
    starts = {-lost: word.start() for lost, word in enumerate(inside)} | {0: start}
    starts |= {gained: word.start() for gained, word in enumerate(before, 1)}
    ends = {-lost: word.end() for lost, word in enumerate(reversed(inside))} | {0: end}
    ends |= {gained: word.end() for gained, word in enumerate(after, 1)}
    return {
        "passage": line.passage,
        "start": line.start,
        "end": line.end,
        "text": line.text,
        "form": printed_form(line.text),
        "before": line.before,
        "after": line.after,
        "year": line.year,
        "source": line.source,
        "url": reverse("review_passage", args=[corpus.pk, line.number], query={"start": line.start, "end": line.end}),
        "pieces": [text[first:last] for first, last in pairwise(cuts)],
        "starts": {gained: cuts.index(at) for gained, at in starts.items()},
        "ends": {gained: cuts.index(at) - 1 for gained, at in ends.items()},
    }
