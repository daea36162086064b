"""A curator's own mentions, below the pages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.annotating import actions
from annotator.gold.edits import plan_edits
from annotator.gold.rule import WITHDRAWN, GroupDecision, Vote, apply_rule, overlap
from annotator.gold.votes import votes_for_curator
from annotator.models import Annotation, Corpus, Decision, Dispute, GoldMention, Passage, Reading, Role
from linking.spans import LinkedSpan
from ontology.errors import InputError
from tests.builders import annotate, change, make_member, make_passages, read
from tests.commands import run
from tests.corrections import correct

PULMONARY, TUBERCULOSIS, MEASLES, GOUT, ASTHMA = "DOID:2957", "DOID:399", "DOID:8622", "DOID:13189", "DOID:2841"
TEXT = "Of gout, phthisis, measles and asthma, and of lung consumption."
AGREED = {"measles and asthma": MEASLES, "lung": ASTHMA, "consumption": TUBERCULOSIS}


@pytest.fixture
def passage(corpus, expert, teammate):
    """Both missed the gout, and they differ on phthisis."""
    (passage,) = make_passages(corpus, TEXT)
    read(expert, passage, {"phthisis": PULMONARY, **AGREED})
    read(teammate, passage, {"phthisis": TUBERCULOSIS, **AGREED})
    return passage


def span(words, concept):
    return LinkedSpan(TEXT.index(words), TEXT.index(words) + len(words), words, (concept,))


def edit(curator, passage, links, **options):
    seen = votes_for_curator(curator, passage).passage_token
    return actions.edit_gold(curator, passage, seen, [span(*link) for link in links.items()], **options)


def take_back(curator, passage, words):
    actions.take_back_edit(curator, passage, votes_for_curator(curator, passage).passage_token, TEXT.index(words))


def settle(curator, passage, words="phthisis", concept=PULMONARY):
    votes, at = votes_for_curator(curator, passage), TEXT.index(words)
    actions.decide(curator, passage, at, votes.version_token(votes.result_at(at)), [span(words, concept)])


def gold(**where):
    return {each.text: each.experts for each in GoldMention.objects.filter(**where)}


def states():
    return {TEXT[each.start : each.end]: each.state for each in Dispute.objects.all()}


def test_a_missed_mention_is_added_with_no_vote_and_leaves_the_dispute_open(passage, lead):
    edit(lead, passage, {"gout": GOUT})
    assert (states(), gold()) == ({"gout": "settled", "phthisis": "open"}, {})
    assert not Reading.objects.filter(user=lead).exists()
    settle(lead, passage)
    assert gold(settled=True) == {"gout": 0, "phthisis": 1}


def test_spans_are_split_and_joined_and_each_edit_is_taken_back_alone(passage, lead):
    settle(lead, passage)
    before = gold()
    edit(lead, passage, {"measles": MEASLES, "asthma": ASTHMA, "lung consumption": PULMONARY})
    assert gold() == {"phthisis": 1, "measles": 0, "asthma": 0, "lung consumption": 0}
    take_back(lead, passage, "measles")
    assert gold() == {"phthisis": 1, "measles and asthma": 2, "lung consumption": 0}
    take_back(lead, passage, "lung")
    assert (gold(), states()) == (before, {"phthisis": "settled"})


def test_taking_back_an_edit_brings_back_the_decisions_under_it(passage, lead):
    settle(lead, passage)
    edit(lead, passage, {"gout": GOUT})
    before = gold()
    edit(lead, passage, {"gout, phthisis": GOUT})
    assert "phthisis" not in gold()
    take_back(lead, passage, "gout")
    assert gold() == before


def test_a_mention_inside_another_can_keep_it(passage, lead):
    settle(lead, passage)
    edit(lead, passage, {"asthma": ASTHMA}, kept=[span("measles and asthma", MEASLES).offsets])
    assert gold().items() >= {"measles and asthma": 2, "asthma": 0}.items()


def test_an_open_dispute_is_settled_only_if_the_curator_says_so(passage, lead):
    edit(lead, passage, {"Of": GOUT, "lung consumption": PULMONARY})
    assert states()["phthisis"] == "open"
    with pytest.raises(InputError, match="would settle the dispute on “phthisis”"):
        edit(lead, passage, {"gout, phthisis": GOUT})
    edit(lead, passage, {"gout, phthisis": GOUT}, settling=[TEXT.index("phthisis")])
    assert Passage.objects.get().standing == "gold"


@pytest.mark.parametrize(("concept", "expected"), [(GOUT, 1), (MEASLES, None)])
def test_a_later_vote_under_an_addition_withholds_gold_only_if_it_differs(passage, lead, expert, concept, expected):
    settle(lead, passage)
    edit(lead, passage, {"gout": GOUT})
    annotate(expert, passage, "gout", concept)
    assert (states()["gout"], gold().get("gout")) == ("reopened", expected)


def test_a_changed_vote_reopens_a_join_as_one_dispute_which_can_be_settled_again(passage, lead, expert):
    settle(lead, passage)
    edit(lead, passage, {"lung consumption": PULMONARY})
    change(Annotation.objects.get(user=expert, text="lung"), removed=True)
    assert (states()["lung consumption"], gold()) == ("reopened", {})
    settle(lead, passage, "lung consumption")
    assert (states()["lung consumption"], gold()["lung consumption"]) == ("settled", 0)


def test_an_edit_on_what_has_changed_meanwhile_is_refused(passage, lead, expert):
    seen = votes_for_curator(lead, passage).passage_token
    annotate(expert, passage, "gout", GOUT)
    with pytest.raises(actions.StaleDecision):
        actions.edit_gold(lead, passage, seen, [span("gout", GOUT)])


def test_an_addition_waits_for_the_readings_and_counts_as_help_to_other_curators(corpus, lead, expert, teammate):
    passage, other_lead = make_passages(corpus, TEXT)[0], make_member(corpus, "other", Role.LEAD)
    edit(lead, passage, {"gout": GOUT})
    assert (gold(), states()) == ({}, {})
    assert actions.start_or_resume(other_lead, passage).saw_others
    read(expert, passage)
    read(teammate, passage)
    assert gold() == {"gout": 0}


def test_a_reading_with_the_labels_in_sight_does_not_outvote_a_dispute(corpus, passage, lead, expert):
    read(lead, passage, {"gout": GOUT, "phthisis": PULMONARY, **AGREED})
    assert (states(), gold()) == ({"gout": "outvoted", "phthisis": "open"}, {})


def test_a_reading_to_add_a_term_does_not_make_gold_without_either(corpus, lead, expert, teammate):
    (passage,) = make_passages(corpus, TEXT)
    read(expert, passage, {"phthisis": PULMONARY})
    read(teammate, passage)
    read(lead, passage, {"gout": GOUT})
    assert (Passage.objects.get().standing, states()["phthisis"]) == ("disputed", "open")


def test_a_curator_who_read_blind_still_makes_a_majority(corpus, expert, teammate, curator):
    Corpus.objects.update(readings_required=3)
    (passage,) = make_passages(Corpus.objects.get(), TEXT)
    read(expert, passage, {"phthisis": PULMONARY})
    read(teammate, passage)
    read(curator, passage, {"phthisis": PULMONARY})
    change(Annotation.objects.get(user=curator), comment="on reflection")
    assert gold() == {"phthisis": 2}


@pytest.mark.parametrize("reopens", [False, True])
@pytest.mark.parametrize("how", ["concept", "span", "added", "removed"])
def test_a_curator_who_changes_their_vote_afterwards_tips_no_dispute(corpus, expert, teammate, curator, how, reopens):
    Corpus.objects.update(readings_required=3)
    (passage,) = make_passages(Corpus.objects.get(), TEXT)
    read(expert, passage, {"consumption": PULMONARY})
    read(teammate, passage, {"consumption": TUBERCULOSIS} if how == "added" else {})
    first_vote = {"span": {"lung consumption": PULMONARY}, "added": {}}.get(how, {"consumption": ASTHMA})
    own = read(curator, passage, first_vote).annotations.first()
    assert list(states().values()) == ["open"]
    if reopens:
        actions.set_status(curator, passage, Reading.Status.IN_PROGRESS)
    if how == "added":
        annotate(curator, passage, "consumption", PULMONARY)
    elif how == "span":
        change(own, start=TEXT.index("consumption"), text="consumption")
    elif how == "concept":
        change(own, concept=PULMONARY)
    else:
        change(own, removed=True)
    actions.set_status(curator, passage, Reading.Status.FINISHED)
    assert (states(), Passage.objects.get().standing) == ({"consumption": "open"}, "disputed")


def test_a_curator_may_give_way_to_the_only_other_reader(corpus, expert, curator):
    (passage,) = make_passages(corpus, TEXT)
    read(expert, passage, {"phthisis": PULMONARY})
    read(curator, passage, {"phthisis": TUBERCULOSIS})
    change(Annotation.objects.get(user=curator), concept=PULMONARY)
    assert gold() == {"phthisis": 2}


def test_a_curator_tips_no_dispute_by_reading_a_passage_that_has_returned_to_the_queue(passage, expert, curator):
    actions.set_status(expert, passage, Reading.Status.IN_PROGRESS)
    read(curator, passage, {"phthisis": PULMONARY, **AGREED})
    read(expert, passage)
    assert (states(), gold()) == ({"phthisis": "open"}, {})


def test_edits_and_what_a_reader_saw_survive_a_round_trip(corpus, passage, lead, tmp_path):
    unread = make_passages(corpus, TEXT)[0]
    edit(lead, unread, {"gout": GOUT})
    settle(lead, passage)
    edit(lead, passage, {"gout": GOUT, "measles": MEASLES, "lung consumption": PULMONARY})
    take_back(lead, passage, "measles")
    disputed = make_passages(corpus, TEXT)[0]
    for reader, concept in ((passage.readings.first().user, PULMONARY), (passage.readings.last().user, GOUT)):
        read(reader, disputed, {"phthisis": concept})
    read(lead, disputed, {"phthisis": PULMONARY})
    run("export_dataset", corpus.name, "--format", "jsonl", "--out", tmp_path / "all.jsonl")
    run("import_annotations", "Copy", tmp_path / "all.jsonl")

    copy = Corpus.objects.get(name="Copy")
    assert gold(corpus=copy) == {"gout": 0, "phthisis": 1, "measles and asthma": 2, "lung consumption": 0}
    assert Decision.objects.filter(passage__corpus=copy, is_edit=True).count() == 5
    assert sorted(copy.passages.values_list("standing", flat=True)) == ["disputed", "gold", "waiting"]


def test_edits_and_what_lies_under_them_follow_a_correction(passage, lead):
    settle(lead, passage)
    edit(lead, passage, {"gout": GOUT, "measles": MEASLES, "lung consumption": PULMONARY})
    take_back(lead, passage, "measles")
    before = gold()
    edit(lead, passage, {"gout, phthisis": GOUT})
    corrected = correct(passage, f"Of the {TEXT[3:]}")
    assert gold() == {"gout, phthisis": 0, "measles and asthma": 2, "lung consumption": 0}
    actions.take_back_edit(lead, corrected, votes_for_curator(lead, corrected).passage_token, len("Of the "))
    assert gold() == before


SPANS = st.builds(
    lambda start, length, concept: LinkedSpan(start, start + length, concepts=(concept,)),
    st.integers(0, 30),
    st.integers(1, 6),
    st.sampled_from("AB"),
)


@given(
    st.lists(st.builds(Vote, st.integers(0, 1), SPANS), max_size=8),
    st.lists(st.lists(SPANS, min_size=1, max_size=2), max_size=3),
)
def test_edits_change_only_what_they_touch_and_taking_them_back_restores_all(votes, rounds):
    decisions, undo = [], []
    for added in rounds:
        before = apply_rule(votes, [0, 1], decisions, str)
        edits = plan_edits(before, added)
        made = [GroupDecision(e.start, e.end, e.group.digest, tuple(e.after()), is_edit=True) for e in edits]
        decisions += made
        after = apply_rule(votes, [0, 1], decisions, str)
        assert set(added) <= {span for result in after for span in result.gold or ()}
        assert all(result in after for result in before if not any(overlap(result.group, span) for span in added))
        undo.append((made, before))
    for made, before in reversed(undo):
        decisions += [GroupDecision(each.start, each.end, WITHDRAWN, is_edit=True) for each in made]
        assert apply_rule(votes, [0, 1], decisions, str) == before
