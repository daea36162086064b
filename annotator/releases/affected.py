"""The annotated concepts that a release retires, merges or renames."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from django.db.models import Count, Exists, OuterRef

from annotator import vocabulary
from annotator.checking.rules import Rules
from annotator.gold.replacements import Replacements
from annotator.models import Annotation, Corpus, Decision, Membership, Passage, User
from ontology.changes import Change, change_of
from ontology.concept import Concept
from ontology.release import Release

GRAVEST_FIRST = ("removed", "retired", "merged", "renamed")
TERMS_SHOWN = 5


@dataclass(slots=True)
class AffectedConcept:
    corpus: Corpus
    change: Change
    before: Release | None  # the release in which it was chosen, if the site has that
    terms: Counter[str] = field(default_factory=Counter)  # the words that were linked to it

    @property
    def uses(self) -> int:
        return self.terms.total()

    @property
    def commonest_terms(self) -> list[str]:
        return [term for term, _ in self.terms.most_common(TERMS_SHOWN)]


def affected_by(release: Release, corpus: Corpus, viewer: User | None = None) -> list[AffectedConcept]:
    """What the corpus's curators have to settle under `release`, from the labels that `viewer` may see."""
    settlements, stored = Replacements(corpus.settlements), cache(vocabulary.stored_release)
    sightings: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for concept, label, digest, text, count in _uses(release, corpus, viewer):
        if final := settlements.final(concept):
            concept, label, digest = final.concept, final.label, final.release
        if digest not in (release.digest, ""):  # with none, it was imported and no release ever had it
            sightings[concept, label, digest][text] += count
    found: dict[str, AffectedConcept] = {}
    for (concept, label, digest), terms in sorted(sightings.items()):
        before = stored(digest)
        was = before.get(concept) if before else Concept(concept, label) if label else None
        if was and (change := change_of(was, release)):
            found.setdefault(concept, AffectedConcept(corpus, change, before)).terms += terms
    return sorted(found.values(), key=lambda item: (GRAVEST_FIRST.index(item.change.kind), -item.uses))


def affected_anywhere(release: Release, viewer: User | None = None) -> list[AffectedConcept]:
    return [item for corpus in Corpus.objects.all() for item in affected_by(release, corpus, viewer)]


def _uses(release: Release, corpus: Corpus, viewer: User | None) -> Iterator[tuple[str, str, str, str, int]]:
    """Concept, label, release, words and count, of annotations, and of what curators and reviewers decided."""
    annotations = Annotation.objects.current().filter(reading__corpus=corpus, passage__is_excluded=False)
    annotations = annotations.exclude(concept="")
    if not corpus.settlements:  # what was chosen in this very release is then unaffected
        annotations = annotations.exclude(release=release.digest)
    # As a subquery, so that the database goes through the decisions and not through every passage.
    included = Passage.objects.filter(pk=OuterRef("passage"), corpus=corpus, is_excluded=False)
    decisions = Decision.objects.filter(Exists(included))
    if viewer:
        annotations = annotations.visible_to(viewer)
        decisions = decisions.filter(Exists(Passage.objects.filter(pk=OuterRef("passage")).labels_visible_to(viewer)))
    rows = annotations.values_list("concept", "other_concepts", "label", "release", "text").annotate(Count("pk"))
    for concept, others, label, digest, text, count in rows.iterator():
        yield concept, label, digest, text, count
        yield from ((other, "", digest, text, count) for other in others)
    for mentions, text in decisions.values_list("mentions", "passage__text").iterator():
        for mention in mentions:
            words = text[mention["start"] : mention["end"]]
            for place, concept in enumerate(mention["concepts"]):
                yield concept, "" if place else mention.get("label", ""), mention.get("release", ""), words, 1
    if viewer is None or _reviews(viewer, corpus):
        for rule in Rules.of(corpus, files=False):
            if rule.judgement.concept:
                yield rule.judgement.concept, rule.label, rule.release, rule.text, 1


def _reviews(user: User, corpus: Corpus) -> bool:
    return any(member.reviews for member in Membership.objects.of(user).filter(corpus=corpus))
