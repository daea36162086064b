import pytest

from annotator.annotating import actions
from annotator.models import Passage
from tests.builders import annotate, change, make_corpus, make_member, make_passages, read
from tests.visiting import Visitor, downloaded, table

LUNG_TB = "DOID:2957"


@pytest.fixture
def passages(corpus):
    years = {1900: "Of Phthisis and consumption.", 1920: "Of phthisis and =cholerine.", 1950: "Of phthisis and TB."}
    return [make_passages(corpus, text, year=year)[0] for year, text in years.items()]


def listed(user, corpus):
    return [row[:3] for row in table(Visitor(user).open("unmatched", corpus.pk))]


def test_a_place_counts_once_and_downloads_as_text(corpus, lead, expert, teammate, passages):
    for user in (expert, teammate):
        annotate(user, passages[1], "=cholerine", None, flag="obsolete")
    annotate(expert, passages[1], "phthisis", LUNG_TB)
    assert listed(lead, corpus) == [["=cholerine obsolete", "1", "1920"]]
    (row,) = downloaded(Visitor(lead).open("unmatched_csv", corpus.pk))
    assert (row["term"], row["mentions"], row["example"]) == ("'=cholerine", "1", passages[1].text)


def test_spellings_are_one_term_and_the_commonest_comes_first(corpus, expert, passages):
    for passage in passages:
        annotate(expert, passage, passage.text[3:11], None)
    annotate(expert, passages[0], "consumption", None)
    assert listed(expert, corpus) == [["phthisis", "3", "1900–1950"], ["consumption", "1", "1900"]]


def test_gold_stands_in_for_an_outvoted_choice(corpus, lead, expert, teammate, passages):
    for user, concept in ((expert, LUNG_TB), (teammate, None)):
        read(user, passages[1], {"phthisis": concept})
    assert len(listed(lead, corpus)) == 1
    read(make_member(corpus, "third"), passages[1], {"phthisis": LUNG_TB})
    assert listed(lead, corpus) == []


def test_removed_skipped_excluded_and_other_corpora_s_marks_do_not_count(corpus, lead, expert, passages):
    change(annotate(expert, passages[0], "consumption", None), removed=True)
    annotate(expert, passages[1], "phthisis", None)
    actions.set_status(expert, passages[1], "skipped", "unreadable")
    other = make_corpus("Other")
    for user in (lead, expert):
        other.add_member(user, user.memberships.get().role)
    for passage in (passages[2], *make_passages(other, "Of phthisis.")):
        annotate(expert, passage, "phthisis", None)
    Passage.objects.filter(pk=passages[2].pk).update(is_excluded=True)
    assert listed(lead, corpus) == listed(expert, corpus) == []


def test_others_marks_are_shown_only_to_those_who_may_curate_the_passage(
    corpus, lead, curator, expert, teammate, passages
):
    read(expert, passages[1], {"=cholerine": None})
    assert [len(listed(user, corpus)) for user in (expert, lead, teammate, curator)] == [1, 1, 0, 0]
