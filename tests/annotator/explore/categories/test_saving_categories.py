import pytest
from django.core.exceptions import PermissionDenied

from annotator.explore.categories import saving
from annotator.explore.categories.definitions import Definition, merged
from annotator.models import CategoryVersion
from ontology.errors import InputError
from tests.categories import EPILEPSY, edit_category, entries, make_category


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("  ", "needs a name"),
        ("x" * 101, "needs a name"),
        ("a\0b", "needs a name"),
        ("DOID:399", "taken for an id"),
        ("doid 399 alone", "taken for an id"),
        ("MESH:D003920", "taken for an id"),
        ("Category:mine", "taken for an id"),
        ('"fevers"', "quotation marks"),
        ("STRASSEN  LEIDEN", "“Straßen leiden” already"),
        ("Straßen lei\u00adden", "already"),
    ],
)
def test_a_name_must_be_free_and_no_other_kind_of_query(corpus, expert, teammate, name, message):
    make_category(teammate, corpus, "Straßen leiden", EPILEPSY)
    with pytest.raises(InputError, match=message):
        make_category(expert, corpus, name, EPILEPSY)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (["-fits"], "must include at least one"),
        (["f*"], "too short"),
        (["*"], "a letter or a digit"),
        (["debility " * 12], "up to 100 characters"),
        ([f"word{number}" for number in range(101)], "at most 100"),
        (["DOID:99999999"], "has no concept"),
    ],
)
def test_entries_that_cannot_be_counted_are_refused(corpus, expert, written, message):
    with pytest.raises(InputError, match=message):
        make_category(expert, corpus, "Mine", *written)


def test_a_second_click_saves_nothing_more(corpus, expert):
    first = make_category(expert, corpus, "Fits", EPILEPSY)
    assert make_category(expert, corpus, "Fits", EPILEPSY) == first
    second = edit_category(expert, first, "fits")
    assert edit_category(expert, first, "fits") == second
    member = corpus.memberships.get(user=expert)
    assert saving.remove_category(member, second, second.version_id) == saving.remove_category(member, second, "")
    assert CategoryVersion.objects.count() == 3


def test_its_author_keeps_the_right_to_change_it_and_other_annotators_have_none(corpus, expert, teammate, curator):
    second = edit_category(curator, make_category(expert, corpus, "Fits", EPILEPSY), "fits")
    with pytest.raises(PermissionDenied):
        edit_category(teammate, second, "turns")
    assert edit_category(expert, second, "turns").number == 3


def test_nothing_unseen_is_overwritten_or_removed(corpus, expert, curator):
    first, member = make_category(expert, corpus, "Fits", EPILEPSY), corpus.memberships.get(user=expert)
    second = edit_category(curator, first, "fits")
    for change in (
        lambda: edit_category(expert, first, "turns"),
        lambda: saving.remove_category(member, first, first.version_id),
        lambda: saving.bring_back(member, first, first.version_id),
    ):
        with pytest.raises(saving.ChangedMeanwhile, match="curator has changed"):
            change()
    assert first.history().current().get() == second


def test_a_removed_category_frees_its_name_and_comes_back_beside_its_successor(corpus, expert):
    first, member = make_category(expert, corpus, "Fits", EPILEPSY), corpus.memberships.get(user=expert)
    removed = saving.remove_category(member, first, first.version_id)
    make_category(expert, corpus, "fits", "fits")
    back = saving.bring_back(member, removed, removed.version_id)
    assert (back.name, back.key, back.entries, back.is_removed) == ("Fits (2)", first.key, first.entries, False)


def test_a_full_corpus_and_a_full_history_refuse_more_but_allow_removal(corpus, expert, monkeypatch):
    monkeypatch.setattr(saving, "MOST_CATEGORIES", 1)
    monkeypatch.setattr(saving, "MOST_VERSIONS", 1)
    first, member = make_category(expert, corpus, "Fits", EPILEPSY), corpus.memberships.get(user=expert)
    with pytest.raises(InputError, match="at most 1 categories"):
        make_category(expert, corpus, "More", EPILEPSY)
    with pytest.raises(InputError, match="at most 1 versions"):
        edit_category(expert, first, "fits")
    removed = saving.remove_category(member, first, first.version_id)
    assert not saving.bring_back(member, removed, removed.version_id).is_removed


def test_two_edits_are_merged_entry_by_entry(site):
    base = Definition("Fits", "Why.", entries("kept", "theirs goes", "mine goes", "flipped"))
    theirs = Definition("Turns", "Theirs.", entries("kept", "mine goes", "-flipped", "theirs"))
    mine = Definition("Fits", "Mine.", entries("kept", "theirs goes", "flipped", "mine"))
    expected = Definition("Turns", "Theirs.\n\nMine.", entries("kept", "-flipped", "theirs", "mine"))
    assert merged(base, theirs, mine) == expected
