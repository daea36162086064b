from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.db.models import F

from annotator.annotating import actions, queue
from annotator.annotating.queue import ABANDONED_AFTER, in_queue_order, next_passage
from annotator.models import Corpus, Passage, Reading, Role
from tests.builders import annotate, make_corpus, make_member, make_passages, read


@pytest.fixture
def passages(corpus):
    return [passage for _ in range(2) for passage in make_passages(corpus, "A case of gout.", "Two.", "Three.")]


def work_through(user, corpus):
    numbers, passage = [], None
    while passage := next_passage(user, corpus, passage):
        numbers.append(passage.number)
        read(user, passage)
    return numbers


def abandon(user):
    Reading.objects.filter(user=user).update(updated_at=F("updated_at") - ABANDONED_AFTER)


def require(corpus, readings):
    Corpus.objects.filter(pk=corpus.pk).update(readings_required=readings)


def test_each_passage_gets_the_required_readings_and_no_more(corpus, passages, expert, teammate, curator):
    assert work_through(expert, corpus) == work_through(teammate, corpus) == [1, 2, 3, 4, 5, 6]
    assert work_through(curator, corpus) == work_through(expert, corpus) == []


@pytest.mark.django_db(transaction=True)
def test_many_experts_at_once_share_the_readings_exactly(corpus, passages):
    def work(user):
        try:
            return work_through(user, corpus)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        done = list(pool.map(work, [make_member(corpus, f"reader_{n}") for n in range(8)]))
    assert Counter(number for numbers in done for number in numbers) == dict.fromkeys(range(1, 7), 2)


def test_a_third_expert_starts_another_document_and_stays_in_it(corpus, passages, expert, teammate, curator):
    assert [next_passage(user, corpus).number for user in (expert, teammate, curator)] == [1, 1, 4]
    abandon(expert)
    read(curator, passages[3])
    assert next_passage(curator, corpus, passages[3]).number == 5


def test_experts_share_a_document_when_there_is_no_other(corpus, expert, teammate):
    require(corpus, 1)
    make_passages(corpus, "One.", "Two.")
    assert [next_passage(user, corpus).number for user in (expert, teammate)] == [1, 2]


def test_a_passage_in_progress_comes_back(corpus, passages, expert):
    first = next_passage(expert, corpus)
    abandon(expert)
    assert next_passage(expert, corpus) == first


def test_next_moves_on_through_unfinished_passages_and_returns_to_them_last(corpus, passages, expert):
    passage = None
    assert [(passage := next_passage(expert, corpus, passage)).number for _ in range(8)] == [1, 2, 3, 4, 5, 6, 1, 2]


def test_an_unfinished_passage_returns_before_another_document_is_begun(corpus, passages, expert):
    next_passage(expert, corpus)
    read(expert, passages[2])
    assert next_passage(expert, corpus, passages[2]) == passages[0]


def test_next_never_gives_the_passage_being_left(corpus, expert):
    [only] = make_passages(corpus, "One.")
    assert next_passage(expert, corpus, only) is None
    assert next_passage(expert, corpus) == only
    assert next_passage(expert, corpus, only) is None


def test_a_skipped_passage_goes_to_others_only(corpus, passages, expert, teammate):
    require(corpus, 1)
    actions.set_status(expert, next_passage(expert, corpus), "skipped", "unreadable")
    assert work_through(expert, corpus) == [2, 3, 4, 5, 6]
    assert work_through(teammate, corpus) == [1]


@pytest.mark.parametrize("worked", [False, True])
def test_an_abandoned_passage_goes_to_others_and_comes_back_only_with_work_in_it(
    corpus, passages, expert, teammate, worked
):
    require(corpus, 1)
    first = next_passage(expert, corpus)
    if worked:
        annotate(expert, first, "gout", "")
    assert sorted(work_through(teammate, corpus)) == [2, 3, 4, 5, 6]
    abandon(expert)
    assert work_through(teammate, corpus) == [1]
    assert next_passage(expert, corpus) == (first if worked else None)


def test_a_passage_that_loses_a_reading_returns_behind_the_bookmark(corpus, passages, expert, teammate):
    require(corpus, 1)
    read(teammate, passages[0])
    assert work_through(expert, corpus) == [2, 3, 4, 5, 6]
    actions.set_status(teammate, passages[0], "skipped", "unreadable")
    assert work_through(expert, corpus) == [1]


def test_rank_comes_first_and_excluded_or_unsampled_passages_never(corpus, passages, expert, monkeypatch):
    monkeypatch.setattr(queue, "LOOK_AHEAD", 1)
    Passage.objects.filter(number__gte=4).update(rank=-1)
    Passage.objects.filter(number=5).update(is_excluded=True)
    Passage.objects.filter(number=1).update(in_sample=False)
    assert [passage.number for passage in in_queue_order(Passage.objects.all())] == [4, 6, 2, 3, 1, 5]
    assert work_through(expert, corpus) == [4, 6, 2, 3]


def test_everybody_gets_the_whole_sample_corpus_and_curators_stay_blind_to_it(site):
    sample = make_corpus("Sample", is_sample=True)
    make_passages(sample, "One.", "Two.")
    for name in ("reader_a", "reader_b", "reader_c"):
        user = make_member(sample, name, Role.CURATOR)
        assert not Passage.objects.labels_visible_to(user).exists()
        assert work_through(user, sample) == [1, 2]
        assert Passage.objects.labels_visible_to(user).count() == 2


def test_an_outsider_has_no_queue(corpus, passages, outsider):
    with pytest.raises(PermissionDenied):
        next_passage(outsider, corpus)
