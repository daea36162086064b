"""Bringing the stored links up to date, in steps like those of the index of names, whose changes they follow."""

import hashlib
import json
import operator
import uuid
from collections.abc import Collection, Iterator, Mapping
from functools import reduce
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotator.checking.index_statements import BATCH, among, for_each
from annotator.checking.index_steps import STEP, IndexSteps, PassedOn, commit, digest_of_files, note_for_links
from annotator.checking.index_tallies import MOST_PARTS_IN_A_QUERY
from annotator.checking.links import Checker
from annotator.checking.rules import Rules, rules_from_files
from annotator.checking.text_matching import NameMatcher
from annotator.counting.link_index.forms import NO_LINK, Form, parts_of, under_present_rules
from annotator.counting.link_index.rows import LinkChanges
from annotator.models import (
    Corpus,
    LinkChange,
    LinkForm,
    LinkIndex,
    NameIndex,
    OntologyRelease,
    Passage,
    ReviewedLine,
    Source,
    StoredLink,
)
from annotator.models.write_turns import WriteTurns
from ontology.grouping import batched, group_by_key

ROWS_A_PASSAGE = 20  # forms that are worked out again, or lines looked at, with about as much work as one passage
NOTES_AT_ONCE = 10 * STEP
NOTHING = LinkChange.objects.none()


def basis_of(corpus: Corpus) -> str:
    """It changes with whatever bears on checked links and is noted by no trigger."""
    release = OntologyRelease.objects.active()
    replaced = {concept: replacement["concept"] for concept, replacement in corpus.settlements.items()}
    said = json.dumps([release and release.digest, replaced, digest_of_files(corpus)], sort_keys=True)
    return hashlib.sha256(said.encode()).hexdigest()


def changes_to(corpus_id: int, additions: bool) -> QuerySet[LinkChange]:
    return LinkChange.objects.filter(corpus=corpus_id, is_addition__in=[additions])


def line_changes_to(corpus_id: int) -> QuerySet[LinkChange]:
    is_here = Exists(Passage.objects.filter(pk=OuterRef("passage"), corpus=corpus_id))
    return LinkChange.objects.filter(is_here, corpus=None)


def outdated_forms(corpus_id: int) -> QuerySet[LinkForm]:
    return LinkForm.objects.filter(corpus=corpus_id, is_outdated=True)


class LinkSteps(IndexSteps):
    """The corpus must have an index of names. While every passage is being done, a step takes `check_step`."""

    def __init__(self, corpus_id: int, check_step: int) -> None:
        self._corpus_id, self._check_step = corpus_id, check_step
        self._added: tuple[dict[str, str], NameMatcher] = {}, NameMatcher({})
        self._turns = WriteTurns()

    def take_one(self) -> int | None:
        """Whatever makes the counts wait goes first."""
        state = LinkIndex.objects.filter(corpus=self._corpus_id).first()
        # The changes are read before all that they are about, so a write made meanwhile is left for the next step.
        changes = changes_to(self._corpus_id, additions=False)
        terms: dict[Any, list[int]] = group_by_key(changes.filter(passage=None).values_list("term", "pk")[:STEP])
        lines = _some_passages(line_changes_to(self._corpus_id), BATCH)
        altered = _some_passages(changes, STEP)
        added = {} if altered else _some_passages(changes_to(self._corpus_id, additions=True), STEP)
        corpus = Corpus.objects.filter(pk=self._corpus_id).first()
        names = NameIndex.objects.filter(corpus=self._corpus_id).values_list("added_names", flat=True).first()
        if corpus is None or names is None:
            return None
        if state is None:
            LinkIndex.objects.get_or_create(corpus=corpus, defaults={"basis": basis_of(corpus), "added_names": names})
            return 0
        if state.added_names != names:
            return self._follow_added_names(state, names)
        if state.basis != (basis := basis_of(corpus)):
            return self._follow_basis(state, corpus, basis)
        if None in terms:
            commit(state, lambda: None, LinkChange.objects.filter(pk__in=terms[None]), checked_to=0)
            return 0
        if terms:
            return self._follow_terms(state, corpus, terms)
        if lines:
            return self._follow_lines(state, lines)
        if altered:
            return self._store(state, corpus, set(altered.values()), altered)
        if forms := list(outdated_forms(corpus.pk).values_list("pk", flat=True)[:STEP]):
            return self._follow_forms(state, corpus, forms)
        if state.checked_to is not None:
            return self._check_next(state, corpus, state.checked_to)
        return self._store(state, corpus, set(added.values()), added) if added else None

    def _follow_added_names(self, state: LinkIndex, names: Mapping[str, str]) -> int:
        """The index of names passes on the passages in which it finds a new one."""
        gone = [term for term, printed in state.added_names.items() if names.get(term) != printed]
        forms = LinkForm.objects.filter(corpus=self._corpus_id, term__in=among(gone), source=Source.ADDED)
        work = self._note_passages(set(StoredLink.objects.filter(form__in=forms).values_list("passage", flat=True)))
        commit(state, lambda: None, NOTHING, added_names=names)
        return work

    def _follow_basis(self, state: LinkIndex, corpus: Corpus, basis: str) -> int:
        """Note the terms that a rule or a replacement bore on before, and those that one may bear on now."""
        as_suggested = Q(source=Source.SUGGESTED, outcome=F("run_concept"), is_decided=False)
        as_passed_over = ~Q(source=Source.SUGGESTED) & Q(outcome=NO_LINK)
        may_change = (
            ~(as_suggested | as_passed_over)
            | Q(is_outdated=True)
            | Q(run_concept__in=among(corpus.settlements))
            | Q(term__in=among({rule.scope.name.term for rule in rules_from_files(corpus)}))
        )
        terms = set(LinkForm.objects.filter(may_change, corpus=corpus).values_list("term", flat=True))
        terms.update(corpus.term_decisions.order_by().values_list("term", flat=True))
        work = self._note([PassedOn(term=term) for term in terms])
        commit(state, lambda: None, NOTHING, basis=basis)
        return work

    def _follow_terms(self, state: LinkIndex, corpus: Corpus, noted: Mapping[str, list[int]]) -> int:
        """A decision that changes no link costs no more than its term's forms, however often they occur."""
        checker = Checker(corpus, Rules.of(corpus, noted))
        stored = LinkForm.objects.filter(corpus=corpus, term__in=noted).exclude(source="")
        forms, marks = {}, []
        for pk, was_outdated, *columns in stored.values_list("pk", "is_outdated", *Form._fields):
            form = Form(*columns)
            now = under_present_rules(form, checker)
            if now.outcome != form.outcome:
                marks.append((True, form.is_decided, form.is_flagged, pk))
            else:
                forms[pk] = form
                if was_outdated or now != form:
                    marks.append((False, now.is_decided, now.is_flagged, pk))
        lines = ReviewedLine.objects.filter(decision__corpus=corpus, decision__term__in=noted)
        passages = _where_lines_matter(set(lines.values_list("passage", flat=True)))
        work = self._note_passages(passages.union(_in_new_parts(forms, checker.rules)))
        marking = f"UPDATE {LinkForm._meta.db_table} SET is_outdated = %s, is_decided = %s, is_flagged = %s"
        followed = LinkChange.objects.filter(pk__in=[pk for ids in noted.values() for pk in ids])
        commit(state, lambda: for_each(f"{marking} WHERE id = %s", marks), followed)
        return work + (len(noted) + len(forms) + len(marks)) // ROWS_A_PASSAGE

    def _follow_lines(self, state: LinkIndex, changes: Mapping[int, int]) -> int:
        work = self._note_passages(_where_lines_matter(set(changes.values())))
        commit(state, lambda: None, LinkChange.objects.filter(pk__in=changes))
        return work + len(changes) // (5 * ROWS_A_PASSAGE)

    def _follow_forms(self, state: LinkIndex, corpus: Corpus, forms: Collection[int]) -> int:
        passages = set(StoredLink.objects.filter(form__in=forms).values_list("passage", flat=True)[:STEP])
        return self._store(state, corpus, passages, outdated=forms)

    def _check_next(self, state: LinkIndex, corpus: Corpus, last: int) -> int:
        later = corpus.passages.filter(number__gt=last).order_by("number")
        rows = list(later.values_list("pk", "number")[: self._check_step])
        checked_to = rows[-1][1] if len(rows) == self._check_step else None
        return self._store(state, corpus, [pk for pk, _ in rows], checked_to=checked_to)

    def _note_passages(self, passage_ids: Collection[int]) -> int:
        return self._note([PassedOn(pk) for pk in sorted(passage_ids)])

    def _note(self, changes: Collection[PassedOn]) -> int:
        """Before the step's own transaction, which stays short. Should that not follow, these do no harm."""
        for few in batched(changes, NOTES_AT_ONCE):
            with transaction.atomic():
                note_for_links(self._corpus_id, few)
            self._turns.let_others_write()
        return len(changes) // (5 * ROWS_A_PASSAGE)

    def _store(
        self,
        state: LinkIndex,
        corpus: Corpus,
        passage_ids: Collection[int],
        followed: Collection[int] = (),
        outdated: Collection[int] = (),
        **place: Any,
    ) -> int:
        """Do these passages again."""
        if self._added[0] != state.added_names:  # a matcher gets quicker as it meets the corpus's words
            self._added = state.added_names, NameMatcher(state.added_names)
        changes = LinkChanges(Checker(corpus, added=self._added[1]), passage_ids)

        def write() -> None:
            changes.write()
            # The rules have come round to these again.
            LinkForm.objects.filter(pk__in=changes.forms.keys() & outdated).update(is_outdated=False)

        if not changes.only_adds:
            place["revision"] = uuid.uuid4()
        commit(state, write, LinkChange.objects.filter(pk__in=list(followed)), **place)
        return len(passage_ids)


def _some_passages(changes: QuerySet[LinkChange], most: int) -> dict[int, int]:
    """Each by the id of its change."""
    rows = changes.filter(passage__isnull=False).order_by("passage").values_list("pk", "passage")[:most]
    return {pk: passage for pk, passage in rows if passage is not None}


def _where_lines_matter(passage_ids: Collection[int]) -> set[int]:
    """A ticked line changes nothing, unless it overrules an exception or tips the choice between two links."""
    exceptions = ReviewedLine.objects.filter(passage__in=among(passage_ids), is_exception=True)
    not_plain = StoredLink.objects.filter(passage__in=among(passage_ids), form__is_plain=False)
    return {*exceptions.values_list("passage", flat=True), *not_plain.values_list("passage", flat=True)}


def _in_new_parts(forms: Mapping[int, Form], rules: Rules) -> Iterator[int]:
    """The passages with an occurrence in a part of its name that its form does not tell from the rest."""
    for term, form_ids in group_by_key((form.term, pk) for pk, form in forms.items()).items():
        if parts := parts_of(rules, term):
            rows = StoredLink.objects.filter(form__in=among(form_ids))
            if len(parts) <= MOST_PARTS_IN_A_QUERY:
                beside = (Q(before__endswith=part.before, after__startswith=part.after) for part in parts)
                rows = rows.filter(reduce(operator.or_, beside))
            for pk, passage, before, after in rows.values_list("form", "passage", "before", "after"):
                fitting = (part for part in parts if part.has_neighbours(before, after))
                if not all(part.has_neighbours(forms[pk].before, forms[pk].after) for part in fitting):
                    yield passage
