"""Walks every page, API route and export as each kind of person, and looks for a label that they may not see.

It looks in two ways. Hidden labels carry marks, which must be in no answer. And when the hidden labels are changed,
no answer may change, which finds what a count, an order or a filter gives away.
"""

import logging
import re
import uuid

import pytest
from django.http import HttpResponse
from django.urls import clear_url_caches, path

from annotator import urls
from annotator.counting.parameters import TIERS
from annotator.exchange.export.scope import ExportOptions
from annotator.exchange.jobs import start_export
from annotator.jobs.tasks import run_job
from annotator.models import Annotation, Passage, Role, User
from tests.annotator.blindness.visits import visits
from tests.annotator.blindness.walker import Walker, differences
from tests.annotator.blindness.world import (
    CURATED,
    MEASLES,
    OFFERED,
    QUEUED,
    TEXT,
    UNASSISTED,
    WORDS,
    enlist,
    plant,
    stranger,
)

pytestmark = pytest.mark.slow

EVERYTHING = {TEXT, OFFERED, CURATED, QUEUED, UNASSISTED}
# Routes that are visited like the rest, but that the walk's values don't open even for a lead. None reads a label.
NOT_OPENED = {
    *("first_account", "invitation", "reset", "names_file", "practice_feedback", "api:run-predictions"),
    *("import_preview", "import_confirm", "import_discard", "scan_original", "scan_page", "scan_place"),
    "api:document-scan",
    *("annotations_preview", "annotations_confirm", "annotations_discard"),
    *("review_sheet_job", "review_sheet_apply", "review_sheet_discard", "review_sheet_take_back"),
}
# Where a lead with no queue must find others' labels, or the walk is not looking properly.
SHOWING = {"document", "dispute", "api:annotation-list", "api:annotation-history", "api:gold-list", "api:corpus-export"}
SHOWING |= {"correct_passage", "corrections", "correction"}
SHOWING |= {"questions", "answer_question", "change_reply"}
REVIEW_API = ("api:name", "api:concordance", "api:term_decision")
# Where a reviewer must find lines of text.
QUOTING = {"review_name", "review_passage", "review_differences", "review_sheet_download", "api:concordance-list"}
ASKED_FOR = re.compile(rf"(?:term|add)(?:=|%3d){TEXT}")  # a page may link to its own address, as for signing in
CHANGING = {"home", "overview", "member", "curate", "document", "notices", "metrics_passages"}
COUNTING = {"explore", "explore_part", "explore_figure", "explore_table", "explore_names", "explore_lines"}
COUNTING |= {"api:corpus-counts"}
CHANGING |= COUNTING | {"category_hits", "count_samples", "api:count_sample-list", "api:count_sample-detail"}


@pytest.fixture
def world(site, caplog):
    caplog.set_level(logging.ERROR, "annotator")
    caplog.set_level(logging.ERROR, "django.request")
    world = plant()
    run_job(start_export(world.lead, world.corpus, ExportOptions("jsonl")))
    return world


def walk(walker, planned):
    return {visit: walker.answer(visit) for visit in planned}


def marks_in(answers, marks):
    texts = {visit: ASKED_FOR.sub("", answer.text.lower()) for visit, answer in answers.items()}
    return {(visit.address, mark) for visit, text in texts.items() for mark in marks if mark in text}


def leaks(world, user, hidden, planned):
    walker = Walker(user)
    before = walk(walker, planned)
    world.alter(hidden)
    changed = {visit.address: differences(before[visit], after) for visit, after in walk(walker, planned).items()}
    return marks_in(before, hidden), {address: lines for address, lines in changed.items() if lines}


@pytest.mark.parametrize("who", ["anonymous", "outsider", "deactivated curator", "deactivated lead"])
def test_someone_who_is_no_member_finds_nothing_of_the_corpus(world, who):
    user = None if who == "anonymous" else stranger() if who == "outsider" else enlist(world, Role(who.split()[1]))
    world.corpus.memberships.filter(user=user).update(is_active=False)
    assert marks_in(walk(Walker(user), visits(world)), EVERYTHING) == set()


@pytest.mark.parametrize(
    ("role", "hidden"),
    [
        (Role.ANNOTATOR, {CURATED, QUEUED, UNASSISTED}),
        (Role.CURATOR, {QUEUED, UNASSISTED}),
        (Role.LEAD, {QUEUED, UNASSISTED}),
    ],
)
def test_a_member_with_a_queue_learns_nothing_of_the_labels_hidden_from_them(world, role, hidden):
    user = enlist(world, role, is_superuser=role == Role.LEAD)
    User.objects.filter(pk=user.pk).update(pseudonym="viewer")
    assert leaks(world, user, hidden, list(visits(world))) == (set(), {})


def test_the_walk_opens_every_route_and_finds_the_labels_for_a_lead_with_no_queue(world):
    User.objects.filter(pk=world.lead.pk).update(pseudonym="viewer")
    answers = walk(Walker(world.lead), visits(world))
    opened = {visit.route for visit, answer in answers.items() if answer.status < 400}
    assert {visit.route for visit in answers} - opened == NOT_OPENED
    assert {visit.route for visit, answer in answers.items() if QUEUED in answer.text} >= SHOWING
    assert {mark for _, mark in marks_in(answers, EVERYTHING)} == EVERYTHING


def test_the_pages_that_show_no_mark_change_with_the_labels_for_a_lead_with_no_queue(world):
    """They give concepts and counts, so only a change can tell that the walk reaches what they would give away."""
    planned = [visit for visit in visits(world) if visit.route in CHANGING]
    _, changed = leaks(world, world.lead, {QUEUED}, planned)
    assert {visit.route for visit in planned if visit.address in changed} == CHANGING
    assert any(address.endswith("?gold=on") for address in changed)
    for tier in TIERS:
        of_tier = [visit for visit in planned if f"tier={tier}" in visit.address]
        assert {visit.route for visit in of_tier if visit.address in changed} == COUNTING


def review_visits(world):
    return [visit for visit in visits(world) if "/review/" in visit.address or visit.route.startswith(REVIEW_API)]


def test_term_review_tells_even_a_lead_with_no_queue_nothing_of_an_unassisted_passage(world):
    """One of them has gold, and was reviewed before it became unassisted."""
    Passage.objects.filter(pk=world.passages["goldword"].pk).update(draw=0.1)
    walker, planned = Walker(world.lead), review_visits(world)
    before = walk(walker, planned)
    assert marks_in(before, {UNASSISTED, "alonewordb", "goldwordb"}) == set()
    for word in ("aloneword", "goldword"):
        world.empty(word)
    changed = {visit.address: differences(before[visit], after) for visit, after in walk(walker, planned).items()}
    assert {address: lines for address, lines in changed.items() if lines} == {}


def test_each_line_that_term_review_shows_is_recorded_as_its_help(world):
    """No name has the word that ends in "c", so an answer has it only as a line's context."""
    answers = walk(Walker(enlist(world, Role.CURATOR)), review_visits(world))
    quoted = [
        (visit, word)
        for visit, answer in answers.items()
        for word in WORDS
        if f"{word}c" in answer.text and f"{word}c" not in visit.address
    ]
    assert {visit.route for visit, _ in quoted} >= QUOTING
    unrecorded = [(v.address, word) for v, word in quoted if not answers[v].helped.get(world.passages[word].pk)]
    assert unrecorded == []


def test_each_checked_link_that_is_shown_is_recorded_as_help(world):
    # A decision never changes, so its rule is remembered by its key.
    world.corpus.term_decisions.filter(text="agreedword").update(label="markedrule", key=uuid.uuid4())
    planned = [visit for visit in visits(world) if "checked" in visit.address + visit.body]
    answers = walk(Walker(enlist(world, Role.CURATOR)), planned)
    showing = [visit for visit, answer in answers.items() if "markedrule" in answer.text]
    assert {visit.route for visit in showing} >= {"document", "api:checked_link-list"}
    assert [visit.address for visit in showing if world.passages["agreedword"].pk not in answers[visit].helped] == []


def test_each_line_that_a_link_has_found_is_recorded_as_help(world):
    planned = [
        visit for visit in visits(world) if visit.route in COUNTING and re.search("DOID|category", visit.address)
    ]
    answers = walk(Walker(enlist(world, Role.ANNOTATOR)), planned)
    showing = [visit for visit, answer in answers.items() if "waitwordc" in answer.text]
    assert {visit.route for visit in showing} >= {"explore", "explore_lines"}
    assert [visit.address for visit in showing if world.passages["waitword"].pk not in answers[visit].helped] == []


def test_a_new_route_that_leaks_is_found_without_being_listed(world, monkeypatch, request):
    def comments(request, corpus_id):
        return HttpResponse(" ".join(Annotation.objects.values_list("comment", flat=True)))

    def count(request, corpus_id):
        return HttpResponse(str(Annotation.objects.filter(concept=MEASLES).count()))

    added = [
        path(f"{view.__name__}/<int:corpus_id>/", view, name=f"leaky_{view.__name__}") for view in (comments, count)
    ]
    monkeypatch.setattr(urls, "urlpatterns", [*urls.urlpatterns, *added])
    clear_url_caches()
    request.addfinalizer(clear_url_caches)
    planned = [visit for visit in visits(world) if visit.route.startswith("leaky")]
    marked, changed = leaks(world, enlist(world, Role.CURATOR), {QUEUED}, planned)
    assert marked == {(f"/comments/{world.corpus.pk}/", QUEUED)}
    assert f"/count/{world.corpus.pk}/" in changed
