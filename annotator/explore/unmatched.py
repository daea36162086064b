"""The terms for which experts found no suitable concept, for the ontology's maintainers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator import vocabulary
from annotator.formats.context import words_around
from annotator.gold.store import recompute_outdated
from annotator.models import Annotation, Flag, GoldMention, Membership, Passage, Reading
from annotator.web.access import membership_in
from annotator.web.downloads import csv_download
from annotator.web.highlights import REACH, Highlight, excerpt

TERMS_A_PAGE = 50
COLUMNS = (
    *("term", "spellings", "correction", "flags", "mentions", "first_year", "last_year"),
    *("example", "document", "line", "pmc_id", "ontology_release"),
)


class Mention(NamedTuple):
    passage: int
    start: int
    end: int
    term: str
    text: str
    typo: str
    flag: str
    year: int | None


@dataclass(frozen=True)
class UnmatchedTerm:
    mentions: list[Mention]  # in the order of the corpus; one for a place, however many experts marked it

    @property
    def spellings(self) -> list[str]:
        """The commonest first."""
        counts = Counter(" ".join(each.text.split()) for each in self.mentions)
        return sorted(sorted(counts, reverse=True), key=lambda text: -counts[text])

    @property
    def years(self) -> list[int]:
        return sorted({each.year for each in self.mentions if each.year is not None})

    @property
    def flags(self) -> list[str]:
        return sorted({each.flag for each in self.mentions} - {Flag.NONE})

    @property
    def correction(self) -> str:
        return max(each.typo for each in self.mentions)


def unmatched(request: HttpRequest, corpus_id: int) -> HttpResponse:
    terms = unmatched_terms(membership_in(request, corpus_id))
    page = Paginator(terms, TERMS_A_PAGE).get_page(request.GET.get("page"))
    rows = [
        (term, passage, excerpt(passage.text, [Highlight(example.start, example.end, title="No suitable concept")]))
        for term, example, passage in _with_examples(list(page))
    ]
    return render(request, "explore/unmatched.html", {"page": page, "rows": rows})


def unmatched_csv(request: HttpRequest, corpus_id: int) -> HttpResponse:
    member, release = membership_in(request, corpus_id), vocabulary.current_release()
    release_name = f"{release.name} {release.version}".strip()
    rows: list[Sequence[Any]] = [COLUMNS]
    for term, example, passage in _with_examples(unmatched_terms(member)):
        names = (term.spellings[0], "|".join(term.spellings), term.correction, "|".join(term.flags))
        numbers = (len(term.mentions), min(term.years, default=""), max(term.years, default=""))
        before, after = words_around(passage.text, example.start, example.end, REACH)
        source = (passage.document.name, passage.line, passage.document.pmc_id)
        rows.append((*names, *numbers, before + example.text + after, *source, release_name))
    return csv_download(f"{member.corpus.name} no suitable concept", rows)


def unmatched_terms(member: Membership) -> list[UnmatchedTerm]:
    """As far as this member may see them, the commonest first. What is unsure is not counted."""
    by_place: dict[tuple[int, int, int], Mention] = {}
    for labels in _labels_for(member):
        marked = labels.filter(concept="", unsure=False).exclude(term="")
        rows = marked.values_list("passage", "start", "end", "term", "text", "typo", "flag", "passage__document__year")
        for mention in map(Mention._make, rows):
            place = (mention.passage, mention.start, mention.end)
            if place not in by_place or mention.flag != Flag.NONE:
                by_place[place] = mention
    by_term = defaultdict(list)
    for _, mention in sorted(by_place.items()):
        by_term[mention.term].append(mention)
    return [UnmatchedTerm(by_term[term]) for term in sorted(by_term, key=lambda term: (-len(by_term[term]), term))]


def _labels_for(member: Membership) -> list[QuerySet[Any]]:
    """For a curator, gold where a passage has it, and each expert's choice elsewhere. For others, their own."""
    user = member.user
    # As a subquery, so that the database starts from the labels and not from a million passages.
    passages = Passage.objects.filter(pk=OuterRef("passage"), corpus=member.corpus, is_excluded=False)
    annotations = Annotation.objects.current().filter(Exists(passages)).exclude(reading__status=Reading.Status.SKIPPED)
    if not member.curates:
        return [annotations.filter(user=user).visible_to(user)]
    recompute_outdated()
    shown_as_gold = Exists(passages.gold().labels_visible_to(user))
    gold = GoldMention.objects.filter(Exists(passages)).visible_to(user)
    return [gold, annotations.filter(~shown_as_gold).visible_to(user)]


def _with_examples(terms: Sequence[UnmatchedTerm]) -> list[tuple[UnmatchedTerm, Mention, Passage]]:
    passages = Passage.objects.select_related("document").in_bulk({term.mentions[0].passage for term in terms})
    return [(term, term.mentions[0], passages[term.mentions[0].passage]) for term in terms]
