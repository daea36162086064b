"""The readings that a team has finished week by week, and when the rest will be done at that pace."""

import math
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from django.db.models import Count, DateField, Min
from django.db.models.functions import TruncWeek
from django.utils import timezone

from annotator.corpora.counts import PassageCounts
from annotator.models import Corpus, Reading
from annotator.models.passages import ReadingQuerySet

WEEK = 7  # days
PACE_DAYS = 4 * WEEK  # long enough to even out a quiet week, and short enough to notice that people have left
FURTHEST_DAYS = 3652  # a date over ten years away tells nothing


class Week(NamedTuple):
    monday: date
    readings: int = 0
    readers: int = 0


@dataclass(frozen=True, slots=True)
class Forecast:
    today: date
    remaining: int  # readings that the queue still needs
    recent: int  # readings finished in the last `days`
    days: int  # up to today: `PACE_DAYS`, or fewer if the team began since; 0 if it has not begun

    @property
    def is_first_week(self) -> bool:
        return self.days < WEEK

    @property
    def per_week(self) -> float:
        """Volunteers work in bursts, so the first few days are taken for a whole week's work."""
        return self.recent * WEEK / max(self.days, WEEK)

    @property
    def done_on(self) -> date | None:
        """None if there is no pace, or if it is too far off."""
        if not self.recent:
            return None
        days_left = math.ceil(self.remaining * max(self.days, WEEK) / self.recent)
        return self.today + timedelta(days_left) if days_left <= FURTHEST_DAYS else None


def made_here(corpus: Corpus) -> ReadingQuerySet:
    """The team's own finished readings. One that was imported is left out even if it has been edited since."""
    finished = Reading.objects.filter(corpus=corpus).finished().included()
    return finished.filter(source=Reading.Source.SITE, annotation_import=None, user__is_sample=False)


def first_day(corpus: Corpus) -> date | None:
    first = made_here(corpus).aggregate(first=Min("finished_at"))["first"]
    return timezone.localdate(first) if first else None


def forecast(corpus: Corpus, passages: PassageCounts, began: date | None, today: date) -> Forecast:
    days = min(PACE_DAYS, max((today - began).days, 0) + 1) if began else 0
    recent = made_here(corpus).filter(finished_at__gte=_start_of(today - timedelta(days - 1))).count() if days else 0
    already_made = Reading.objects.filter(corpus=corpus).counted().included()
    already_made = already_made.filter(passage__in_sample=True, passage__finished_readings__lt=corpus.readings_required)
    remaining = passages.waiting * corpus.readings_required - already_made.count()
    return Forecast(today, remaining, recent, days)


def weeks(corpus: Corpus, since: date, today: date) -> list[Week]:
    """From this week back to the one that holds `since`, with those in which nothing was done."""
    first, last = monday_of(since), monday_of(today)
    readings = made_here(corpus).filter(finished_at__gte=_start_of(first))
    by_week = readings.values_list(TruncWeek("finished_at", output_field=DateField()))
    found = {row[0]: Week(*row) for row in by_week.annotate(Count("pk"), Count("user", distinct=True))}
    mondays = (last - timedelta(days) for days in range(0, (last - first).days + 1, WEEK))
    return [found.get(monday, Week(monday)) for monday in mondays]


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def _start_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))
