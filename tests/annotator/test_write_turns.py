import pytest
from django.db import connection, transaction

from annotator.annotating.actions.related_rows import erase
from annotator.models import Corpus, write_turns
from annotator.models.write_turns import WriteTurns
from tests.builders import make_corpus

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(write_turns.time, "sleep", taken.append)
    monkeypatch.setattr(write_turns, "TURN_SECONDS", 0)
    return taken


def test_there_is_no_pause_while_the_turn_lasts_or_the_lock_is_held(pauses, monkeypatch):
    with transaction.atomic():
        WriteTurns().let_others_write()
    monkeypatch.setattr(write_turns, "TURN_SECONDS", 3600)
    WriteTurns().let_others_write()
    assert not pauses


def test_erasing_leaves_gaps_for_other_writers_on_sqlite_alone(pauses):
    """PostgreSQL keeps a queue of its own."""
    erase(Corpus.objects.filter(pk=make_corpus("Gone").pk))
    assert (write_turns.PAUSE_SECONDS in pauses) == (connection.vendor == "sqlite")
