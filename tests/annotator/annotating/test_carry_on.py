"""The home page's card and its button follow one rule."""

import uuid

import pytest
from lxml import html

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.queue import next_passage
from annotator.corpora.settings import set_excluded
from annotator.models import Origin, Reading
from tests.annotator.annotating.test_queue import abandon
from tests.builders import annotate, make_passages, read
from tests.visiting import Visitor, texts


@pytest.fixture
def passages(corpus, expert):
    """The expert has left passage 3 unfinished, and has stopped on 6."""
    passages = make_passages(corpus, *(f"Gout, case {number}." for number in range(1, 10)))
    annotate(expert, passages[2], "Gout", "")
    actions.start_or_resume(expert, passages[5])
    return passages


def button_on(home):
    (address,) = html.fromstring(home.text).xpath("//a[.='Carry on']/@href")
    return address


def carried_on_to(user):
    """The number of the passage that opens, which must be the card's."""
    visitor, before = Visitor(user), list(Reading.objects.values())
    home = visitor.open("home")
    assert list(Reading.objects.values()) == before
    opened = visitor.get(button_on(home), follow=True).context["passage"]
    _, facts, text = texts(home, "//section[contains(@class, 'resume')]/*[self::h2 or self::p]")
    assert f"passage {opened.number} ·" in facts and text == opened.text
    return opened.number


def link_all(user, passage):
    span = {"start": 0, "end": 4, "text": "Gout", "concept": "DOID:13189"}
    actions.save_annotation(
        user, passage, uuid.uuid4(), span, release=vocabulary.current_release(), origin=Origin.REPEAT
    )


def test_it_opens_where_they_stopped_however_long_ago(passages, expert):
    abandon(expert)
    assert carried_on_to(expert) == 6


@pytest.mark.parametrize("status", [("finished",), ("skipped", "unreadable")])
def test_after_a_passage_that_is_done_it_opens_the_next(passages, expert, status):
    actions.set_status(expert, passages[5], *status)
    assert carried_on_to(expert) == 7


def test_link_all_does_not_move_it_and_its_passages_come_in_their_turn(passages, expert):
    for number in (9, 3, 1):
        link_all(expert, passages[number - 1])
    assert carried_on_to(expert) == 6
    numbers = []
    while passage := next_passage(expert, passages[0].corpus):
        numbers.append(read(expert, passage).passage.number)
    assert numbers == [6, 7, 8, 9, 3, 4, 5, 1, 2]


def test_a_passage_begun_by_link_all_comes_last_once_others_have_read_it(corpus, expert, teammate, curator):
    first, second = make_passages(corpus, "Gout.", "Two.")
    link_all(expert, first)
    for user in (teammate, curator):
        read(user, first)
    read(expert, next_passage(expert, corpus))
    assert expert.readings.finished().get().passage == second and carried_on_to(expert) == 1


def test_mending_a_finished_passage_does_not_move_it(passages, expert):
    read(expert, passages[0])
    actions.start_or_resume(expert, passages[5])
    annotate(expert, passages[0], "Gout", "")
    assert carried_on_to(expert) == 6


@pytest.mark.parametrize("cause", ["excluded", "read by others"])
def test_the_card_moves_on_with_the_button_when_the_passage_is_no_longer_wanted(
    corpus, passages, expert, teammate, curator, cause
):
    stale_button = button_on(Visitor(expert).open("home"))
    if cause == "excluded":
        set_excluded(corpus, corpus.passages.filter(number=6), True)
    else:
        abandon(expert)
        for user in (teammate, curator):
            read(user, passages[5])
    assert carried_on_to(expert) == 7
    assert "Your queue has moved on" in Visitor(expert).get(stale_button, follow=True).text


def test_the_card_offers_no_passage_when_none_is_left(corpus, expert):
    read(expert, *make_passages(corpus, "One."))
    home = Visitor(expert).open("home")
    assert "No passage needs your reading" in home.text and not texts(home, "//a[.='Carry on']")
