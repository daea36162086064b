"""A curator chooses what stands for a changed concept, or takes that back. Gold follows at once."""

from dataclasses import asdict

from django.db.models import Q
from django.utils import timezone

from annotator import vocabulary
from annotator.gold.replacements import ConceptReplacement, Replacements
from annotator.gold.store import BATCH, gold_rules_transaction, mark_outdated, recompute_outdated
from annotator.models import Annotation, Corpus, Decision, Passage, User
from annotator.releases.affected import AffectedConcept, affected_by
from ontology.errors import InputError
from ontology.release import Release

PLAIN_KINDS = ("merged", "renamed")  # the ontology itself says what stands for these


def replace_concept(corpus: Corpus, curator: User, concept_id: str, chosen_id: str) -> ConceptReplacement:
    """`chosen_id` is any spelling of an id. The concept's own id keeps it."""
    release = vocabulary.current_release()
    item = next((item for item in affected_by(release, corpus, curator) if item.change.was.id == concept_id), None)
    if item is None:
        raise InputError(f"{concept_id[:80]} has no change to settle; another curator may have just settled it.")
    replacement = _replacement(item, chosen_id.strip(), release, curator)
    _store(corpus, curator, {concept_id: replacement})
    return replacement


def is_plain(item: AffectedConcept) -> bool:
    """Whether the ontology names a concept in use to stand for it."""
    now = item.change.now
    return item.change.kind in PLAIN_KINDS and now is not None and (not now.retired or now.id == item.change.was.id)


def follow_ontology(corpus: Corpus, curator: User) -> int:
    """Follow the ontology for every merged or renamed concept; return how many there were."""
    release = vocabulary.current_release()
    settled = {
        item.change.was.id: _replacement(item, item.change.now.id, release, curator)
        for item in affected_by(release, corpus, curator)
        if is_plain(item) and item.change.now
    }
    _store(corpus, curator, dict(settled))
    return len(settled)


def undo_replacement(corpus: Corpus, curator: User, concept_id: str) -> None:
    _store(corpus, curator, {concept_id: None})


def _replacement(item: AffectedConcept, chosen_id: str, release: Release, curator: User) -> ConceptReplacement:
    was = item.change.was
    signed = curator.pseudonym, _now()
    if chosen_id == was.id:
        return ConceptReplacement(
            was.id, release[was.id].label if was.id in release else "", release.digest, False, *signed
        )
    concept = release.resolve(chosen_id)
    if concept is None:
        raise InputError(f"The ontology has no concept with the id “{chosen_id[:80]}”.")
    if concept.retired:
        raise InputError(f"{concept.id} is retired; choose a concept that the ontology still uses.")
    above = item.before.ancestors(was.id) if item.before else ()
    return ConceptReplacement(concept.id, concept.label, release.digest, concept.id in above, *signed)


def _store(corpus: Corpus, curator: User, changes: dict[str, ConceptReplacement | None]) -> None:
    """A replacement that ends here is kept among the earlier ones."""

    def end(concept_id: str) -> None:
        if ended := corpus.settlements.pop(concept_id, None):
            corpus.earlier_settlements.append(
                {**ended, "replaced": concept_id, "ended_by": curator.pseudonym, "ended_at": _now()}
            )

    with gold_rules_transaction():
        corpus.refresh_from_db()
        stored, before = corpus.settlements, Replacements(corpus.settlements)
        leading_here = {id_ for id_ in stored if any(step.concept in changes for step in before.chain(id_).values())}
        for concept_id, replacement in changes.items():
            end(concept_id)
            if replacement:
                # After a return to an older release, the replacement may have been settled as this very concept.
                if Replacements(stored).concept(replacement.concept) == concept_id != replacement.concept:
                    leading_here.add(replacement.concept)
                    end(replacement.concept)
                stored[concept_id] = asdict(replacement)
        corpus.save(update_fields=["settlements", "earlier_settlements"])
        ids = _passages_with(corpus, leading_here.union(changes))
        for first in range(0, len(ids), BATCH):
            mark_outdated(Passage.objects.filter(pk__in=ids[first : first + BATCH]))
    recompute_outdated()


def _now() -> str:
    return timezone.now().isoformat(timespec="seconds")


def _passages_with(corpus: Corpus, concept_ids: set[str]) -> list[int]:
    votes = Annotation.objects.votes().filter(
        Q(concept__in=concept_ids) | ~Q(other_concepts=[]), reading__corpus=corpus
    )
    rows = votes.values_list("passage", "concept", "other_concepts")
    ids = {passage for passage, concept, others in rows if concept_ids & {concept, *others}}
    for passage, mentions in Decision.objects.filter(passage__corpus=corpus).values_list("passage", "mentions"):
        if any(concept_ids.intersection(mention["concepts"]) for mention in mentions):
            ids.add(passage)
    return sorted(ids)
