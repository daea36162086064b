"""What the deciding page is drawn from: the names that come next, and all that it shows of one."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from operator import itemgetter
from typing import Any

from django.urls import reverse

from annotator import vocabulary
from annotator.annotating.concept_choices import namespaces_of, quick_picks
from annotator.annotating.term_changes import decision_state
from annotator.checking import index
from annotator.checking.history import histories, in_force, standing
from annotator.checking.neighbours import WORD, resized, words_after, words_before
from annotator.checking.records import Name, Rule, Scope, is_as_old
from annotator.checking.text_matching import is_abbreviation
from annotator.models import Corpus, Coverage, Source, TermDecision, User
from annotator.models.spans import term_of
from annotator.review import names_in_hand
from annotator.review.concordance import FIRST_SCREEN, Concordance, ConcordanceLine, Part, concordance
from annotator.review.descriptions import rule_in_words
from annotator.review.names import ListedName, NameFilter, find_name, list_names
from annotator.review.parts import small_words_of
from annotator.review.text_search import OtherName
from ontology.errors import InputError
from ontology.grouping import group_by_key
from ontology.languages import printed_form

MOST_LINES = 480  # of one name, with every request for more
MOST_OTHER_NAMES = 12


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


def next_names(user: User, corpus: Corpus, wanted: NameFilter, offset: int) -> dict[str, Any]:
    """It has none while the corpus is being prepared."""
    try:
        preparation = index.require(corpus)
        found = list_names(corpus, wanted, offset)
    except index.BeingPrepared as waiting:
        return {"names": [], "total": 0, "preparation": asdict(waiting.preparation)}
    taken = names_in_hand.taken_by_others(user, corpus, [row.name for row in found.rows])
    names = [scope_state(Scope(row.name)) | {"text": row.text} for row in found.rows]
    return {
        "preparation": asdict(preparation),
        "names": names,
        "taken": [scope_state(Scope(name)) for name in sorted(taken)],
        "total": found.total,
        "progress": asdict(found.progress),
        "has_run": bool(found.rows) or Coverage.objects.filter(passage__corpus=corpus).shown().exists(),
    }


def scope_state(scope: Scope) -> dict[str, str]:
    return scope.name._asdict() | {"before": scope.before, "after": scope.after}


def name_state(user: User, corpus: Corpus, scope: Scope, text: str, limit: int) -> dict[str, Any]:
    """A name or a part of one, with its first `limit` lines. For an added name, `text` has the words to look for."""
    listed = find_name(corpus, scope.name)
    text = text or (listed.text if listed else scope.name.term)
    if scope.name.source == Source.ADDED and not listed:
        _refuse_small_words(corpus, text)
    found = concordance(user, corpus, scope, limit=limit, text=text)
    names_in_hand.take(user, corpus, scope.name)
    if found.forms and scope.name.source != Source.ADDED:
        text = found.forms[0][0]
    release = vocabulary.current_release()
    return {
        "scope": scope_state(scope),
        "text": text,
        "word_count": len(WORD.findall(text)),
        "label": _label_of(scope.name.suggested, listed.label if listed else ""),
        "broader": bool(listed and listed.broader),
        "confidence": listed.confidence if listed else None,
        "total": found.total,
        "forms": _forms(found, text),
        "lines": [_line_state(corpus, line, text) for line in found.lines],
        "parts_before": [_part_state(part) for part in found.parts_before],
        "parts_after": [_part_state(part) for part in found.parts_after],
        "decisions": _decisions(user, corpus, scope.name, listed.rules if listed else ()),
        "other_names": _other_names(corpus, scope.name, found),
        "release": release.digest,
    }


def _refuse_small_words(corpus: Corpus, text: str) -> None:
    """They stand in nearly every passage, so the search would take long, and to no purpose."""
    words = term_of(text).split()
    if words and not is_abbreviation(text) and small_words_of(corpus).issuperset(words):
        raise InputError(f"“{text[:80]}” has only everyday words; search for a longer name.")


def _label_of(concept_id: str, fallback: str = "") -> str:
    concept = vocabulary.current_release().resolve(concept_id) if concept_id else None
    return concept.label if concept else fallback or concept_id


def _forms(found: Concordance, name: str) -> list[dict[str, Any]]:
    """One for each form that can have a flag of its own, with its commonest printing and that printing's flag."""
    forms = []
    for form, printings in group_by_key((printed_form(each[0]), each) for each in found.forms).items():
        texts, counts, flags = zip(*printings, strict=True)
        about_flag = {"flag": flags[0], "is_mixed": len(set(flags)) > 1, "is_as_old": is_as_old(texts[0], name)}
        forms.append({"form": form, "text": texts[0], "count": sum(counts), **about_flag})
    return sorted(forms, key=itemgetter("count"), reverse=True)


def _part_state(part: Part) -> dict[str, Any]:
    return {"scope": scope_state(part.scope), "words": part.words, "count": part.count}


def _other_names(corpus: Corpus, name: Name, found: Concordance) -> list[dict[str, Any]]:
    """Those under which the same words are decided where this name does not have them."""
    listed = {sense: find_name(corpus, sense) for sense in sorted(index.names_of(corpus, name.term) - {name})}
    if name.source == Source.ADDED:
        others = found.elsewhere
    else:
        others = [OtherName(row.name, row.text, row.label, row.count) for row in listed.values() if row]
    return [
        {
            "scope": scope_state(Scope(other.name)),
            "text": other.text,
            "label": other.label,
            "count": other.count,
            "decided": _decision_on_whole(listed.get(other.name)),
        }
        for other in others[:MOST_OTHER_NAMES]
    ]


def _decision_on_whole(listed: ListedName | None) -> str:
    """In words; empty if there is none."""
    if listed is None:
        return ""
    return next((rule_in_words(rule, listed.name) for rule in listed.rules if not rule.scope.words), "")


def _decisions(user: User, corpus: Corpus, name: Name, reaching: Sequence[Rule]) -> list[dict[str, Any]]:
    """The rows of files that reach a name, then the decisions that stand on it, on its parts, or reach it."""
    states = [_file_row_state(name, rule) for rule in reaching if rule.file]
    scopes = {rule.scope for rule in reaching if not rule.file}
    for scope, history in histories(corpus, [name.term]).items():
        if scope.name == name or scope in scopes:
            states += [_standing_state(user, decision, history) for decision in standing(history)]
    return states


def _file_row_state(name: Name, rule: Rule) -> dict[str, Any]:
    """A decision overrules it."""
    about = {"id": str(rule.key), "text": rule.text, "label": rule.label, "file": rule.file, "in_force": True}
    return about | scope_state(rule.scope._replace(name=name)) | asdict(rule.judgement)


def _standing_state(user: User, decision: TermDecision, history: list[TermDecision]) -> dict[str, Any]:
    return decision_state(decision) | {
        "by": decision.user.username if decision.user else "The command line",
        "is_own": decision.user_id == user.pk,
        "at": decision.at,
        "in_force": decision == in_force(history),
    }


def _line_state(corpus: Corpus, line: ConcordanceLine, name: str) -> dict[str, Any]:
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
        "is_exception": line.is_exception,
        "concept": line.exception_concept,
        "label": line.exception_label,
        "url": reverse("review_passage", args=[corpus.pk, line.number], query={"start": line.start, "end": line.end}),
        **_pieces(line, name),
    }


def _pieces(line: ConcordanceLine, name: str) -> dict[str, Any]:
    """The line's text, cut wherever its span can start or end, so that no script has to count words or offsets.

    `starts` and `ends` have the span's first and last piece, by the number of words that it gains on that side.
    """
    text, start = line.left + line.text + line.right, len(line.left)
    end = start + len(line.text)
    before = words_before(text, start)[: len(line.before.split())]
    after = words_after(text, end)[: len(line.after.split())]
    shorter = range(1 - len(WORD.findall(name)), 0)
    starts = {size: resized(text, start, end, size, 0, name)[0] for size in (*shorter, *range(len(before) + 1))}
    ends = {size: resized(text, start, end, 0, size, name)[1] for size in (*shorter, *range(len(after) + 1))}
    edges_of_neighbours = (at for word in (*before, *after) for at in word.span())
    cuts = sorted({0, len(text), *starts.values(), *ends.values(), *edges_of_neighbours})
    return {
        "pieces": [re.sub(r"\s+", " ", text[first:last]) for first, last in pairwise(cuts)],
        "starts": {size: cuts.index(at) for size, at in starts.items()},
        "ends": {size: cuts.index(at) - 1 for size, at in ends.items()},
    }
