from datetime import UTC, date, datetime, timedelta

import pytest
from django.utils import timezone

from annotator.corpora.counts import count_passages
from annotator.gold.store import mark_outdated
from annotator.models import AnnotationImport, Passage, Reading
from annotator.overview import pace
from annotator.overview.pace import Forecast, Week
from tests.builders import make_passages, read
from tests.visiting import Visitor, table, texts

TODAY = date(2026, 3, 18)  # a Wednesday


@pytest.fixture
def passages(corpus):
    return make_passages(corpus, *["Nothing."] * 10)


def read_on(moment, user, passage, **fields):
    Reading.objects.filter(pk=read(user, passage).pk).update(finished_at=moment, **fields)


def at(month, day, hour=12):
    return datetime(2026, month, day, hour, tzinfo=UTC)


def forecast(corpus):
    return pace.forecast(corpus, count_passages(corpus), pace.first_day(corpus), TODAY)


def test_weeks_run_from_monday_and_include_the_idle_ones(corpus, passages, expert, teammate):
    read_on(at(2, 25), expert, passages[0])
    read_on(at(3, 15, 23), expert, passages[1])
    for user, passage in ((expert, passages[2]), (expert, passages[3]), (teammate, passages[3])):
        read_on(at(3, 16, 0), user, passage)
    assert pace.weeks(corpus, pace.first_day(corpus), TODAY) == [
        Week(date(2026, 3, 16), 3, 2),
        Week(date(2026, 3, 9), 1, 1),
        Week(date(2026, 3, 2), 0, 0),
        Week(date(2026, 2, 23), 1, 1),
    ]


def test_imported_readings_shorten_what_is_left_but_are_no_pace(corpus, passages, expert):
    edited_since = AnnotationImport.objects.create(corpus=corpus, name="labels.jsonl")
    for passage, fields in enumerate(({"source": "file"}, {"source": "export"}, {"annotation_import": edited_since})):
        read_on(at(3, 17), expert, passages[passage], **fields)
    assert forecast(corpus) == Forecast(TODAY, remaining=17, recent=0, days=0)


def test_what_is_left_counts_only_the_readings_that_the_sample_lacks(corpus, passages, expert, teammate, curator):
    for user in (expert, teammate, curator):  # one more than it needs
        read_on(at(3, 17), user, passages[0])
    for passage in passages[1:4]:
        read_on(at(3, 17), expert, passage)
    Passage.objects.filter(number=2).update(is_excluded=True)
    Passage.objects.filter(number=3).update(in_sample=False)
    expected = Forecast(TODAY, remaining=1 + 6 * 2, recent=5, days=2)
    assert forecast(corpus) == expected
    mark_outdated(corpus.passages.all())
    assert forecast(corpus) == expected


def test_the_pace_is_that_of_the_last_four_weeks(corpus, passages, expert):
    for moment, passage in zip((at(1, 5), at(2, 18, 23), at(2, 19, 0), at(3, 18)), passages, strict=False):
        read_on(moment, expert, passage)
    assert forecast(corpus) == Forecast(TODAY, remaining=16, recent=2, days=28)


@pytest.mark.parametrize(
    ("remaining", "recent", "days", "days_left"),
    [(100, 40, 28, 70), (100, 30, 10, 34), (100, 50, 1, 14), (100, 0, 28, None), (1_000_000, 1, 28, None)],
)
def test_the_date_divides_what_is_left_by_the_pace(remaining, recent, days, days_left):
    assert Forecast(TODAY, remaining, recent, days).done_on == (days_left and TODAY + timedelta(days_left))


def test_the_page_gives_no_date_that_it_cannot_stand_behind(corpus, passages, expert, teammate, lead):
    def headline():
        return texts(Visitor(lead).open("overview", corpus.pk), "//p[@class='headline']")[0]

    assert headline() == "There is no pace to go by yet."
    read_on(timezone.now() - timedelta(weeks=20), expert, passages[0])
    assert headline() == "There is no pace to go by."
    read(expert, passages[1])
    assert headline().startswith("At this pace, the corpus will be read by about")
    teammate.memberships.update(is_active=False)
    assert headline() == "The corpus can't be finished without more readers."
    teammate.memberships.update(is_active=True)
    read(teammate, passages[0])
    Passage.objects.exclude(number=1).update(in_sample=False)
    assert headline() == "Every passage of the sample has its readings."


def test_earlier_weeks_are_a_link_away(corpus, passages, expert, lead):
    read_on(timezone.now() - timedelta(weeks=20), expert, passages[0])
    assert len(table(Visitor(lead).open("overview", corpus.pk))) == 12
    assert table(Visitor(lead).open("overview", corpus.pk, weeks="all"))[20][1] == "1"
