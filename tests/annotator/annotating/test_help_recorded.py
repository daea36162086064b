"""A reading counts as unassisted only if its reader had no help, by any route."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.annotating import actions
from annotator.annotating.help import assist
from annotator.annotating.queue import next_passage
from annotator.models import Reading, Rejection
from tests.builders import make_member, make_passages, read, suggest
from tests.commands import run
from tests.visiting import Visitor

GOUT, MEASLES = "DOID:13189", "DOID:8622"


@pytest.fixture
def passage(corpus):
    return make_passages(corpus, "A case of gout.", name="notes")[0]


@pytest.fixture
def disputed(passage, expert, teammate):
    read(expert, passage, {"gout": GOUT})
    read(teammate, passage, {"gout": MEASLES})
    return passage


def imported_as(user, passage, folder):
    row = {"document": "notes", "text": passage.text, "entities": [{"start": 10, "end": 14, "concept": GOUT}]}
    (folder / "labels.jsonl").write_text(json.dumps(row))
    run("import_annotations", "Journal", folder / "labels.jsonl", "--annotator", user.username)
    return Reading.objects.finished().get(user=user)


@pytest.mark.parametrize("has_opened_it", [False, True])
def test_an_import_for_someone_who_was_shown_suggestions_is_assisted(
    passage, expert, teammate, tmp_path, has_opened_it
):
    suggest(passage, {"gout": GOUT})
    if has_opened_it:
        actions.start_or_resume(expert, passage)
    assist(expert, passage, proposals=True)
    assert imported_as(expert, passage, tmp_path).saw_suggestions
    assert not imported_as(teammate, passage, tmp_path).is_assisted


def test_an_import_for_a_lead_who_sees_every_label_is_assisted(disputed, lead, tmp_path):
    assert imported_as(lead, disputed, tmp_path).saw_others


@pytest.mark.parametrize("status", [("in_progress",), ("skipped", "unreadable")])
def test_a_curator_who_could_see_a_dispute_reads_it_assisted_once_it_is_reopened(disputed, expert, curator, status):
    assert Visitor(curator).open("dispute", disputed.corpus_id, disputed.number).status_code == 200
    actions.set_status(expert, disputed, *status)
    assert read(curator, disputed).saw_others
    assert not read(make_member(disputed.corpus, "newcomer"), disputed).is_assisted


def test_a_curator_who_never_could_see_the_labels_stays_unassisted(passage, expert, curator):
    read(expert, passage, {"gout": GOUT})
    actions.set_status(expert, passage, "in_progress")
    assert not read(curator, passage).is_assisted


def test_a_demoted_curator_reads_assisted_what_they_could_see(disputed, corpus, curator, lead):
    Visitor(lead).send("member", corpus.pk, curator.pk, role="annotator", is_active="on")
    assert read(curator, disputed).saw_others


def test_seeing_that_another_marked_nothing_is_help_too(passage, expert, lead):
    read(expert, passage)
    assert read(lead, passage).saw_others


def test_a_reading_that_holds_only_rejections_is_kept(passage, corpus, expert, teammate, curator):
    idle = make_member(corpus, "idle")
    actions.reject(expert, passage, 10, 14, MEASLES)
    actions.start_or_resume(idle, passage)
    Reading.objects.update(updated_at=timezone.now() - timedelta(hours=2))
    for reader in (teammate, curator):
        read(reader, passage)
    for reader in (expert, idle):
        next_passage(reader, corpus)
    assert Reading.objects.filter(user=expert).exists() and Rejection.objects.exists()
    assert not Reading.objects.filter(user=idle).exists()
