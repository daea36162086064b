import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.annotating import actions, hints
from annotator.annotating.help import assist, search_hints
from annotator.annotating.intervals import Intervals
from annotator.annotating.repeats import show_occurrences
from annotator.models import Annotation, Passage, Reading
from tests.builders import annotate, make_corpus, make_passages, read, suggest

BLOOD, GOUT = "DOID:74", "DOID:13189"
PHRASE = "increased richness of the blood"


@pytest.fixture
def passages(corpus):
    return make_passages(corpus, *[f"An {PHRASE}, and gout."] * 5)


def offered(user, passage):
    return [(p.text, p.flag, p.reason) for p in assist(user, passage, proposals=True).proposals]


def test_a_linked_name_is_hinted_to_its_expert_alone_and_counts_as_help(expert, teammate, passages):
    annotate(expert, passages[0], PHRASE, BLOOD, flag="obsolete")
    assert offered(expert, passages[1]) == [(PHRASE, "obsolete", "you chose this once")]
    assert offered(teammate, passages[1]) == []
    assert [read(user, passages[1]).saw_hints for user in (expert, teammate)] == [True, False]


@pytest.mark.parametrize(
    ("linked", "met"),
    [("G.P.I", "G.P.I"), ("St. Vitus's dance", "St Vitus dance"), ("Bright disease", "Bright's diseases")],
)
def test_a_name_is_hinted_however_its_words_are_cut(corpus, expert, linked, met):
    first, second = make_passages(corpus, f"Of {linked}.", f"He had {met}, and died.")
    annotate(expert, first, linked, GOUT)
    assert offered(expert, second) == [(met, "none", "you chose this once")]


def test_an_abbreviation_is_hinted_only_in_capitals_and_a_word_in_any_case(corpus, expert):
    first, second = make_passages(corpus, "ALL, and gout.", "GOUT. Of all these, ALL is worst.")
    annotate(expert, first, "ALL", BLOOD)
    annotate(expert, first, "gout", GOUT)
    assert [text for text, *_ in offered(expert, second)] == ["GOUT", "ALL"]


def test_no_suitable_concept_and_a_concept_that_the_release_lacks_are_no_hints(expert, passages):
    annotate(expert, passages[0], PHRASE, None)
    Annotation.objects.filter(pk=annotate(expert, passages[0], "gout", GOUT).pk).update(concept="DOID:404404")
    assert offered(expert, passages[1]) == []


def test_gold_teaches_only_the_members_of_its_corpus(expert, teammate, outsider, passages):
    for user in (expert, teammate):
        read(user, passages[0], {PHRASE: BLOOD})
    assert offered(outsider, make_passages(outsider.memberships.get().corpus, passages[0].text)[0]) == []


def test_others_learn_only_from_the_gold_of_other_passages(expert, teammate, curator, passages):
    for user in (expert, teammate):
        read(user, passages[0], {PHRASE: BLOOD})
    assert offered(curator, passages[1]) == [(PHRASE, "none", "experts agreed on this once")]
    assert offered(curator, passages[0]) == []


def test_what_an_expert_keeps_rejecting_fades_for_them_alone(expert, teammate, passages):
    suggest(passages[4], {"gout": GOUT})
    start, confidences = passages[0].text.index("gout"), []
    for passage in passages[:3]:
        actions.reject(expert, passage, start, start + 4, GOUT)
        confidences.append([p.confidence for p in assist(expert, passages[4], proposals=True).proposals])
    assert confidences == [[pytest.approx(0.54)], [pytest.approx(0.324)], []]
    assert len(offered(teammate, passages[4])) == 1


def test_an_unassisted_passage_gets_no_hint(corpus, expert, passages):
    annotate(expert, passages[0], PHRASE, BLOOD)
    corpus.unassisted_share = 1
    assert offered(expert, passages[1]) == []
    read(expert, passages[1])
    assert Reading.objects.unassisted().count() == 2


def exclude(passage, excluded=True):
    Passage.objects.filter(pk=passage.pk).update(is_excluded=excluded)


def reject_gout(user, passage):
    start = passage.text.index("gout")
    actions.reject(user, passage, start, start + 4, GOUT)


def test_an_excluded_passage_teaches_nothing_until_it_is_put_back(expert, teammate, curator, passages):
    for user in (expert, teammate):
        read(user, passages[0], {PHRASE: BLOOD})
    exclude(passages[0])
    for user in (expert, curator):
        assert offered(user, passages[1]) == []
        assert search_hints(user, PHRASE, passages[1]) == []
    exclude(passages[0], False)
    assert offered(curator, passages[1]) == [(PHRASE, "none", "experts agreed on this once")]


def test_an_excluded_passage_is_in_no_reason_and_hides_no_shorter_name(expert, teammate, curator, passages):
    for user in (expert, teammate):
        read(user, passages[0], {PHRASE: BLOOD, "gout": GOUT})
        read(user, passages[1], {"blood": BLOOD, "gout": GOUT})
    exclude(passages[0])
    for user, reason in ((expert, "you chose this once"), (curator, "experts agreed on this once")):
        assert offered(user, passages[2]) == [("blood", "none", reason), ("gout", "none", reason)]


def test_what_was_rejected_or_chosen_in_an_excluded_passage_does_not_weigh_on_a_suggestion(expert, passages):
    suggest(passages[4], {"gout": GOUT})
    reject_gout(expert, passages[0])
    exclude(passages[0])
    assert offered(expert, passages[4]) == [("gout", "none", "exact name")]
    annotate(expert, passages[0], "gout", GOUT)
    reject_gout(expert, passages[1])
    assert offered(expert, passages[4]) == [("gout", "none", "exact name; you rejected this once")]


def test_work_in_a_corpus_where_the_expert_is_deactivated_teaches_nothing(expert, passages):
    membership = make_corpus("Former").add_member(expert)
    [former] = make_passages(membership.corpus, passages[0].text)
    annotate(expert, former, PHRASE, BLOOD)
    reject_gout(expert, former)
    suggest(passages[0], {"gout": GOUT})
    assert [reason for *_, reason in offered(expert, passages[0])] == [
        "you chose this once",
        "exact name; you rejected this once",
    ]
    membership.is_active = False
    membership.save()
    assert offered(expert, passages[0]) == [("gout", "none", "exact name")]
    assert search_hints(expert, PHRASE, passages[0]) == []


@pytest.mark.parametrize(
    ("linked", "met", "flag"),
    [
        ("lipomata", "lipoma", "none"),
        ("aortic aneurism", "aortic aneurysm", "none"),
        ("anæmia", "anaemia", "none"),
        ("lipomata", "Lipomata", "historical"),
        ("small pox", "small-pox", "historical"),
        ("Bright's disease", "BRIGHT’S DISEASE", "historical"),
    ],
)
def test_a_hint_is_flagged_only_in_the_form_that_was_flagged(corpus, expert, teammate, curator, linked, met, flag):
    first, second = make_passages(corpus, f"Of {linked}.", f"Of {met}.")
    for user in (expert, teammate):
        annotate(user, first, linked, GOUT, flag="historical")
        read(user, first)
    assert [offered(user, second)[0][:2] for user in (expert, curator)] == [(met, flag)] * 2
    assert [earlier_link.flag for earlier_link in search_hints(expert, met, second)] == [flag]


@pytest.mark.parametrize("suggested_concept", [GOUT, BLOOD])
@pytest.mark.parametrize(
    ("linked", "own_flag", "met", "suggested_flag", "flag"),
    [
        ("lipomata", "historical", "lipoma", "none", "none"),
        ("lipoma", "none", "lipomata", "historical", "historical"),
        ("lipomata", "none", "lipomata", "historical", "none"),
    ],
)
def test_a_suggestion_keeps_its_flag_unless_that_very_form_was_linked(
    corpus, expert, linked, own_flag, met, suggested_flag, flag, suggested_concept
):
    first, second = make_passages(corpus, f"Of {linked}.", f"Of {met}.")
    annotate(expert, first, linked, GOUT, flag=own_flag)
    suggest(second, {met: suggested_concept}, flag=suggested_flag)
    assert [proposal[:2] for proposal in offered(expert, second)] == [(met, flag)]


def test_each_form_keeps_its_own_flag_though_another_is_commoner(corpus, expert):
    *earlier, last = make_passages(corpus, "A lipoma.", "A lipoma.", "Two lipomata.", "Lipomata; a lipoma.")
    for passage, text, flag in zip(
        earlier, ["lipoma", "lipoma", "lipomata"], ["none", "none", "obsolete"], strict=True
    ):
        annotate(expert, passage, text, GOUT, flag=flag)
    annotate(expert, earlier[2], "lipomata", BLOOD, flag="historical")
    proposals = assist(expert, last, proposals=True).proposals
    assert [(p.flag, p.runners_up[0].flag) for p in proposals] == [("obsolete", "historical"), ("none", "none")]


def test_other_places_say_whether_the_term_is_printed_alike_there(corpus, expert):
    [passage] = make_passages(corpus, "small pox, Small-pox and smallpox")
    found = show_occurrences(expert, passage, 0, len("small pox"), GOUT)
    assert [(place.text, place.same_form) for place in found] == [("Small-pox", True), ("smallpox", False)]


def test_a_lower_case_word_is_no_abbreviation_because_a_longer_name_starts_with_it(corpus, expert):
    first, second = make_passages(corpus, "ALL, and all fevers.", "Of all these, ALL is worst.")
    annotate(expert, first, "ALL", BLOOD)
    annotate(expert, first, "all fevers", GOUT)
    assert [text for text, *_ in offered(expert, second)] == ["ALL"]


def test_a_long_annotation_does_not_make_every_common_word_costly(corpus, expert, monkeypatch):
    sentence = "The " + " ".join("abcdefghijklmnopqrstuvwxyz" * 2)
    text = " ".join(f"The case {number} of the day." for number in range(200))
    first, second = make_passages(corpus, sentence, f"{text} {sentence}")
    annotate(expert, first, sentence, GOUT)
    folded, term_of = [], hints.term_of
    monkeypatch.setattr(hints, "term_of", lambda words: folded.append(words) or term_of(words))
    assert [text for text, *_ in offered(expert, second)] == [sentence]
    assert sum(map(len, folded)) < 3 * len(second.text)


def lines_run(work):
    """A measure of work that no machine's speed affects."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(earlier)
    return count


def test_the_work_of_hints_grows_no_faster_than_a_passage_that_repeats_one_name(corpus, expert):
    first, short, long = make_passages(corpus, "gout", "gout " * 150, "gout " * 600)
    annotate(expert, first, "gout", GOUT)
    assert len(offered(expert, long)) == 600
    assert lines_run(lambda: offered(expert, long)) < 4 * lines_run(lambda: offered(expert, short))


SPAN = st.tuples(st.integers(0, 8), st.integers(1, 4)).map(lambda span: (span[0], sum(span)))


@given(st.lists(SPAN), SPAN)
def test_spans_know_what_they_cover(spans, span):
    covering = {(start, end) for start, end in spans if start <= span[0] and span[1] <= end}
    assert Intervals(spans).cover(*span) == bool(covering)
    assert Intervals(spans).cover_more_than(*span) == bool(covering - {span})
