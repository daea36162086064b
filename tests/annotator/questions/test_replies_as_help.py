"""A reply is help with whatever its reader does on the passage after seeing it."""

import json

import pytest

from annotator.annotating import actions
from annotator.metrics.report import report
from annotator.models import Corpus, Reading, Reply
from annotator.models.questions import comment_digest
from annotator.questions import replies
from annotator.questions.inbox import REPLIES_AT_HOME
from tests.builders import annotate, change, make_passages, read
from tests.commands import run
from tests.visiting import Visitor, texts


def reply_to(annotation, curator, text="Yes, it is."):
    return replies.answer(curator, annotation, comment_digest(annotation.comment), text)


def is_assisted(annotation):
    return Reading.objects.get(pk=annotation.reading_id).is_assisted


@pytest.mark.parametrize("route", ["home", "my_replies"])
def test_a_reading_in_progress_is_assisted_from_when_the_reply_is_shown(asked, expert, lead, route):
    reply = reply_to(asked, lead)
    assert not is_assisted(asked)
    assert reply.text in Visitor(expert).open(route).text
    assert is_assisted(asked)
    replies.withdraw(lead, reply)
    read(expert, asked.passage)
    assert is_assisted(asked)


def test_a_reply_that_was_not_shown_is_no_help(asked, expert, lead):
    replies.withdraw(lead, reply_to(asked, lead))
    reply_to(asked, lead, text="")
    Visitor(expert).open("home")
    assert not read(expert, asked.passage).is_assisted


def test_a_finished_reading_leaves_the_unassisted_agreement_only_when_it_is_changed(asked, corpus, teammate, lead):
    def passages_compared():
        agreement = report(corpus.documents.all())["agreement"]
        return agreement["passages"], agreement["assisted"]["passages"]

    read(asked.user, asked.passage)
    read(teammate, asked.passage)
    reply_to(asked, lead)
    visitor = Visitor(asked.user)
    visitor.open("home")
    visitor.open("passage", corpus.pk, asked.passage.number, annotation=asked.pk)
    assert passages_compared() == (1, 0)
    change(asked, concept="DOID:848")
    assert passages_compared() == (0, 1)


@pytest.mark.parametrize("status", [("finished", ""), ("skipped", "unreadable")])
def test_a_reading_that_is_taken_up_again_after_a_reply_is_assisted(asked, expert, lead, status):
    actions.set_status(expert, asked.passage, *status)
    reply_to(asked, lead)
    Visitor(expert).open("home")
    assert not is_assisted(asked)
    actions.set_status(expert, asked.passage, "in_progress")
    assert is_assisted(asked)


def test_only_the_replies_on_the_page_are_recorded(asked, corpus, expert, lead):
    reply_to(asked, lead)
    for passage in make_passages(corpus, *["Measles."] * REPLIES_AT_HOME):
        reply_to(annotate(expert, passage, "Measles", None, comment="Which?"), lead)
    assert "1 more unread" in Visitor(expert).open("home").text
    assert Reading.objects.unassisted().get() == asked.reading


def test_a_deactivated_member_is_shown_no_reply(asked, expert, lead):
    reply = reply_to(asked, lead)
    expert.memberships.update(is_active=False)
    assert reply.text not in Visitor(expert).open("home").text
    assert Reply.objects.get().shown_at is None


def test_an_export_tells_of_the_help_under_a_key_that_version_1_has(asked, corpus, expert, lead, tmp_path):
    reply_to(asked, lead)
    Visitor(expert).open("home")
    run("export_dataset", corpus.name, "--format", "jsonl", "--out", tmp_path / "all.jsonl")
    row = json.loads((tmp_path / "all.jsonl").read_text().splitlines()[-1])
    assert row["readings"][0]["saw_others"] is True


def test_the_curator_is_warned_about_the_unassisted_share(asked, corpus, expert, lead):
    def warnings():
        return texts(Visitor(lead).open("questions", corpus.pk), "//form/p[@class='notice warning']")

    assert warnings() == []
    Corpus.objects.update(unassisted_share=1)
    assert "a reply takes their reading out of the unassisted agreement" in warnings()[0]
    read(expert, asked.passage)
    assert "If expert changes anything in it after seeing a reply" in warnings()[0]
