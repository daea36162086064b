from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.annotating import actions
from annotator.annotating.assignments import assign, set_languages
from annotator.annotating.queue import Queue, next_passage
from annotator.counting.samples.drawing import set_stopped
from annotator.models import Corpus, Passage, Reading
from tests.annotator.counting.samples.archive import MEASLES
from tests.builders import annotate, make_member, read


def work(user, corpus, passages, after=None):
    """The numbers of those that they are given, each of which they finish."""
    numbers = []
    while len(numbers) < passages and (after := next_passage(user, corpus, after)):
        read(user, after)
        numbers.append(after.number)
    return numbers


def test_a_sample_comes_first_in_its_own_order_and_then_the_queue_is_as_before(archive, corpus, expert):
    settings = list(corpus.passages.order_by("pk").values_list("rank", "in_sample"))
    assert work(expert, corpus, 2) == [1, 2]
    drawn = [number for number in archive.draw().numbers if number > 2]
    assert work(expert, corpus, 100) == drawn + sorted(set(range(3, 61)) - set(drawn))
    assert list(corpus.passages.order_by("pk").values_list("rank", "in_sample")) == settings


def test_passages_outside_the_leads_own_sample_are_given_and_kept(archive, corpus, expert):
    Passage.objects.update(in_sample=False)
    sample = archive.draw()
    assert [next_passage(expert, corpus).number for _ in range(2)] == [sample.numbers[0]] * 2
    assert work(expert, corpus, 100) == sample.numbers


def test_claims_and_the_required_readings_are_respected(archive, corpus, expert, teammate, curator):
    Corpus.objects.update(readings_required=2)
    first, second, *_ = archive.draw().numbers
    assert [next_passage(user, corpus).number for user in (expert, teammate, curator)] == [first, first, second]
    Reading.objects.filter(user=expert).update(updated_at=timezone.now() - timedelta(hours=2))
    assert next_passage(make_member(corpus, "newcomer"), corpus).number == first
    assert next_passage(expert, corpus).number == second


def test_someone_who_leaves_or_skips_a_passage_moves_on(archive, corpus, expert):
    numbers = archive.draw().numbers
    left = next_passage(expert, corpus)
    annotate(expert, left, left.text[0], MEASLES)
    skipped = next_passage(expert, corpus, left)
    assert next_passage(expert, corpus, skipped).number == numbers[2]
    actions.set_status(expert, skipped, Reading.Status.SKIPPED, "unreadable")
    assert work(expert, corpus, 3, skipped) == [numbers[0], numbers[2], numbers[3]]


def test_a_reader_gets_only_their_languages_and_is_told_so(archive, corpus, expert):
    Passage.objects.update(in_sample=False)
    corpus.documents.filter(year=1901).update(language="fr")
    set_languages(expert, ["en"])
    numbers = archive.draw().numbers
    assert work(expert, corpus, 100) == [number for number in numbers if number <= 30]
    assert Queue(expert.memberships.get()).withheld().languages == ["French"]


def test_an_assignment_does_not_hold_a_sample_up(archive, corpus, expert, teammate):
    assign(corpus, corpus.documents.all(), [teammate.memberships.get()])
    numbers = archive.draw().numbers
    assert [next_passage(user, corpus).number for user in (expert, teammate, expert)] == [*numbers[:2], numbers[0]]
    assert work(expert, corpus, 100) == [numbers[0], *numbers[2:]]


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_stopped_sample_leaves_the_queue_until_it_is_resumed(archive, corpus, expert, is_resumed):
    sample = archive.draw()
    set_stopped(sample, True)
    if is_resumed:
        set_stopped(sample, False)
    assert work(expert, corpus, 3) == (sample.numbers[:3] if is_resumed else [1, 2, 3])


def test_two_samples_take_turns_and_an_excluded_passage_is_passed_over(archive, corpus, expert):
    one, other = archive.draw(until=1900).numbers, archive.draw(since=1901).numbers
    Passage.objects.filter(number=one[1]).update(is_excluded=True)
    assert work(expert, corpus, 4) == [one[0], other[0], other[1], one[2]]
