"""The list of names: its order, its filters and its counts."""

from collections import Counter

import pytest

from annotator.annotating import actions
from annotator.checking import index
from annotator.checking.records import Name
from annotator.checking.rules import Rules
from annotator.models import Corpus, DroppedCandidate, Job, Role, Source
from annotator.models.spans import term_of
from annotator.review.names import NameFilter, ReviewProgress, State, find_name, list_names, review_progress
from tests.builders import make_member, make_passages, suggest
from tests.reviewing import decide_name, line, live_occurrences

TUBERCULOSIS, LUNG, MEASLES, FEVER = "DOID:399", "DOID:2957", "DOID:8622", "SYMP:0000613"
CONSUMPTION = Name("consumption", Source.SUGGESTED, LUNG)
ANY = tuple(State)


@pytest.fixture
def passages(corpus):
    texts = "The consumption of milk.", "Died of consumption.", "Measles and measles."
    early = make_passages(corpus, *texts, name="early.txt", year=1885, language="en")
    late = make_passages(corpus, "Consumption of gin.", "Hæmorrhage and fever.", name="late.txt", year=1921)
    undated = make_passages(corpus, "Galloping consumption again.", year=None, language="sv")
    run = suggest(early[0], {"consumption": LUNG}, confidence=0.5, flag="historical")
    suggest(early[1], {"consumption": LUNG}, run, confidence=0.8, flag="historical")
    suggest(early[2], {"Measles": MEASLES, "measles": MEASLES}, run, confidence=0.99)
    suggest(late[0], {"Consumption": LUNG}, run, confidence=0.4, flag="historical")
    suggest(late[1], {"Hæmorrhage": FEVER}, run, confidence=0.6)
    suggest(undated[0], {"consumption": LUNG}, run, confidence=0.9, flag="historical")
    return early + late + undated


def counts(corpus, **wanted):
    return [(row.text.lower(), row.count) for row in list_names(corpus, NameFilter(**wanted)).rows]


def drop(passage, quote, times):
    span = {"start": passage.text.index(quote), "text": quote, "concept": FEVER, "confidence": 0.3}
    for _ in range(times):
        DroppedCandidate.objects.create(
            run=passage.corpus.runs.get(), passage=passage, end=span["start"] + len(quote), **span
        )


def test_names_come_in_order_of_doubt_with_their_commonest_form(corpus, passages):
    first, *others = list_names(corpus, NameFilter()).rows
    assert (first.name, first.text, first.label) == (CONSUMPTION, "consumption", "pulmonary tuberculosis")
    assert (first.flag, first.count, first.unchecked, first.state) == ("historical", 4, 4, State.OPEN)
    assert first.confidence == pytest.approx(0.65)
    assert [row.name.suggested for row in others] == [FEVER, MEASLES]
    assert find_name(corpus, CONSUMPTION) == first


def test_a_page_has_the_total_and_the_progress_of_the_whole(corpus, passages):
    decide_name(None, corpus, "measles", MEASLES)
    found = list_names(corpus, NameFilter(), offset=1, limit=1)
    assert ([row.name.suggested for row in found.rows], found.total) == ([FEVER], 2)
    assert found.progress == ReviewProgress(7, checked=2, names=3, decided_names=1, next_decisions=2, next_checked=5)
    assert list_names(corpus, NameFilter(since=1900)).progress == found.progress == review_progress(corpus)


def test_asking_for_progress_builds_nothing(corpus, passages):
    assert review_progress(corpus) is None
    assert not index.is_ready(corpus) and not Job.objects.exists()


def test_a_corpus_with_no_run_has_no_names(corpus):
    found = list_names(corpus, NameFilter())
    assert (found.rows, found.total, found.progress.suggestions) == ([], 0, 0)


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({"words": " HAEMORRHAGES "}, [("hæmorrhage", 1)]),
        ({"words": "sumpt"}, [("consumption", 4)]),
        ({"words": "%"}, []),
        ({"concept": TUBERCULOSIS}, [("consumption", 4)]),
        ({"flag": "historical"}, [("consumption", 4)]),
        ({"flag": "obsolete"}, []),
        ({"language": "en"}, [("consumption", 2), ("measles", 2)]),
        ({"language": "unknown"}, [("consumption", 1), ("hæmorrhage", 1)]),
        ({"since": 1921}, [("consumption", 1), ("hæmorrhage", 1)]),
        ({"until": 1920}, [("consumption", 2), ("measles", 2)]),
        ({"document_prefix": "ear"}, [("consumption", 2), ("measles", 2)]),
        ({"document_prefix": "Ear"}, []),
        ({"document_prefix": "late", "flag": "none"}, [("hæmorrhage", 1)]),
        ({"source": Source.ADDED}, []),
    ],
)
def test_filters(corpus, passages, wanted, expected):
    assert counts(corpus, **wanted) == expected


def test_concept_and_flag_are_also_as_decided(corpus, passages):
    decide_name(None, corpus, "measles", MEASLES, LUNG, flags={"": "obsolete"})
    assert counts(corpus, concept=TUBERCULOSIS, states=ANY) == [("consumption", 4), ("measles", 2)]
    assert counts(corpus, flag="obsolete", states=ANY) == [("measles", 2)]


def test_a_split_name_is_counted_exactly_as_its_parts_are_decided_and_withdrawn(corpus, passages):
    def standing(**wanted):
        row = list_names(corpus, NameFilter(words="consumption", states=ANY, **wanted)).rows[0]
        return row.state, row.unchecked, len(row.rules)

    decide_name(None, corpus, "consumption", LUNG, None, after="of")
    assert standing() == (State.PARTLY, 2, 1)
    assert standing(since=1900) == (State.DECIDED, 0, 1)
    assert standing(language="sv") == (State.OPEN, 1, 0)
    decide_name(None, corpus, "consumption", LUNG, None, before="the", after="of milk")
    decide_name(None, corpus, "consumption", LUNG, before="loping")  # no whole word
    assert standing() == (State.PARTLY, 2, 2)
    whole = decide_name(None, corpus, "consumption", LUNG)
    assert standing() == (State.DECIDED, 0, 3)
    actions.withdraw_term_decision(None, whole)
    assert standing() == (State.PARTLY, 2, 2)
    suggest(make_passages(corpus, "Consumption of tea.")[0], {"Consumption": MEASLES}, corpus.runs.get())
    suggest(make_passages(corpus, "Consumption killed.")[0], {"Consumption": LUNG}, corpus.runs.get())
    rules = Rules.of(corpus)
    live = (each for each in live_occurrences(corpus) if not rules.reaching(each.name, each.text, *each[5:7]))
    rows = list_names(corpus, NameFilter()).rows
    assert {row.name: row.unchecked for row in rows} == Counter(each.name for each in live)


def test_a_later_runs_sense_is_decided_by_the_rule_that_carries_over(corpus, passages):
    decide_name(None, corpus, "measles", MEASLES)
    suggest(passages[2], {"Measles": FEVER})
    assert counts(corpus, states=(State.DECIDED,)) == [("measles", 1)]


def test_a_decision_leaves_the_names_other_sense_open(corpus, passages):
    suggest(make_passages(corpus, "German measles.")[0], {"measles": FEVER}, corpus.runs.get())
    decide_name(None, corpus, "measles", MEASLES)
    assert counts(corpus, words="measles") == [("measles", 1)]
    assert list_names(corpus, NameFilter()).progress == ReviewProgress(8, 2, 4, 1, next_decisions=3, next_checked=6)


def test_exceptions_are_checked_and_counted_once(corpus, passages):
    unticked = [line(passages[0], "consumption", is_exception=True), line(passages[1], "consumption")]
    for _ in range(2):
        decide_name(None, corpus, "consumption", LUNG, lines=unticked)
    row = find_name(corpus, CONSUMPTION)
    assert (row.state, row.unchecked, row.exceptions) == (State.DECIDED, 0, 1)
    decide_name(None, corpus, "consumption", LUNG, lines=[line(passages[0], "consumption")])
    assert find_name(corpus, CONSUMPTION).exceptions == 0


def test_a_name_is_disputed_while_reviewers_differ(corpus, passages, curator):
    other = make_member(corpus, "other", Role.CURATOR)
    decide_name(curator, corpus, "consumption", LUNG, after="of")
    decide_name(other, corpus, "consumption", LUNG, None, after="of")
    assert counts(corpus, states=(State.DISPUTED,)) == [("consumption", 4)]
    assert find_name(corpus, CONSUMPTION).state == State.DISPUTED
    assert ("consumption", 4) in counts(corpus)  # the rest of it is still to decide
    decide_name(curator, corpus, "consumption", LUNG, None, after="of", settles=True)
    assert counts(corpus, states=(State.DISPUTED,)) == []


def test_rare_dropped_candidates_are_listed_only_when_asked_for_or_decided(corpus, passages):
    drop(passages[4], "fever", times=3)
    drop(passages[3], "gin", times=1)
    assert ("fever", 3) in counts(corpus) and ("gin", 1) not in counts(corpus)
    assert counts(corpus, source=Source.DROPPED) == [("fever", 3), ("gin", 1)]
    assert list_names(corpus, NameFilter()).progress.suggestions == 7
    decide_name(None, corpus, "gin", FEVER, None, source=Source.DROPPED)
    assert counts(corpus, states=(State.DECIDED,)) == [("gin", 1)]


@pytest.mark.parametrize("wanted", [{}, {"since": 1885}, {"document_prefix": "late"}])
def test_every_list_is_in_the_order_of_its_rows_doubt(corpus, passages, wanted):
    drop(passages[4], "fever", times=3)
    decide_name(None, corpus, "consumption", LUNG, None, after="of")
    found = list_names(corpus, NameFilter(states=ANY, **wanted))
    assert found.total == len(found.rows) >= 3
    assert found.rows == sorted(found.rows, key=lambda row: (-row.doubt, -row.count, row.name))


def test_an_added_name_is_listed_until_it_is_withdrawn(corpus, passages):
    decision = decide_name(None, corpus, "fever", "", FEVER, source=Source.ADDED)
    assert counts(corpus, states=(State.DECIDED,)) == [("fever", 1)]
    actions.withdraw_term_decision(None, decision)
    assert counts(corpus, source=Source.ADDED, states=ANY) == []


def test_unassisted_passages_are_in_no_count(corpus, passages):
    assert counts(corpus)
    Corpus.objects.filter(pk=corpus.pk).update(unassisted_share=1)
    assert counts(corpus, states=ANY) == []
    assert find_name(corpus, CONSUMPTION) is None


def test_a_very_long_name_is_listed_whole_and_can_be_decided(corpus):
    text = " ".join(["fevers, and chills"] * 20)
    suggest(make_passages(corpus, f"With {text}.")[0], {text: FEVER})
    assert counts(corpus) == [(text, 1)]
    decide_name(None, corpus, text, FEVER)
    assert find_name(corpus, Name(term_of(text), Source.SUGGESTED, FEVER)).state == State.DECIDED
