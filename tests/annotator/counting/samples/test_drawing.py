import pytest
from django.core.exceptions import PermissionDenied

from annotator.counting.queries import parse_query
from annotator.counting.records import Selection, Tier
from annotator.counting.samples.drawing import draw_sample, enlarge_sample
from annotator.counting.samples.frame import Frame, Stratum
from annotator.models import CountSample, Passage
from ontology.errors import InputError
from tests.annotator.counting.samples.archive import MEASLES, TUBERCULOSIS
from tests.builders import make_passages, suggest


def test_the_frame_is_the_covered_and_included_text_of_the_selection(archive, corpus):
    make_passages(corpus, "No run has done this.", year=1901)
    Passage.objects.filter(number=31).update(is_excluded=True)
    sample = archive.draw(since=1901)
    assert sorted(sample.numbers) == list(range(32, 61))
    assert (sample.size, sample.strata["hits"], sum(sample.strata.values())) == (29, 8, 29)


def test_a_blind_curator_draws_from_the_unassisted_share_too(archive, corpus, curator):
    corpus.unassisted_share = 0.5
    corpus.save()
    sample = archive.draw(seed=None, viewer=curator.memberships.get())
    assert (sample.strata["hits"], sum(sample.strata.values())) == (18, 60)


def test_the_same_seed_gives_the_same_sample_on_any_database(archive):
    assert archive.draw(seed=5).numbers[:6] == [1, 26, 25, 21, 50, 57]


def test_a_name_among_the_words_and_a_dropped_candidate_are_signs_of_a_miss(archive, corpus):
    (dropped,) = make_passages(corpus, "He went into a decline.")
    suggest(dropped, {}, archive.run, dropped={"decline": TUBERCULOSIS})
    likely = Frame.unpacked(archive.draw().frame).numbers(Stratum.LIKELY)
    assert {archive.passage(number).text for number in likely} >= {"A phthisical boy.", dropped.text}


def test_the_same_question_of_the_same_text_has_one_sample(archive):
    first = archive.draw(seed=None)
    Passage.objects.filter(number=1).update(is_excluded=True)
    assert archive.draw(seed=None, size=50) == archive.draw(seed=None, tier=Tier.SUGGESTED) == first
    others = [archive.draw(seed=None, since=1901), archive.draw(seed=None, query=MEASLES), archive.draw(seed=2)]
    archive.add(1902)
    assert len({first, *others, archive.draw(seed=None)}) == 5


def test_enlarging_keeps_the_order_and_twice_is_once(archive):
    sample = archive.draw(size=45)
    before = sample.numbers
    for _ in range(2):
        enlarge_sample(sample, 55)
    assert (sample.numbers[:45], len(set(sample.numbers))) == (before, 55)
    with pytest.raises(InputError, match="stop it"):
        enlarge_sample(sample, 50)
    enlarge_sample(sample, 500)
    assert sample.size == 60


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"query": "phthisis"}, "counted exactly"),
        ({"tier": Tier.GOLD}, "Gold is"),
        ({"size": 39}, "from 40 to 2,000"),
        ({"size": 2001}, "from 40 to 2,000"),
        ({"since": 1950}, "nothing to draw from"),
        ({"facets": {"colour": ("",)}}, "colour"),
    ],
)
def test_what_cannot_be_sampled_is_refused_with_the_reason(archive, choices, message):
    with pytest.raises(InputError, match=message):
        archive.draw(**choices)
    assert not CountSample.objects.exists()


def test_an_annotator_cannot_draw_and_a_blind_curator_cannot_choose_the_seed(archive, corpus, expert, curator):
    with pytest.raises(PermissionDenied):
        draw_sample(Selection(corpus, expert.memberships.get()), parse_query(TUBERCULOSIS, corpus))
    with pytest.raises(InputError, match="seed"):
        archive.draw(seed=3, viewer=curator.memberships.get())


def test_a_sample_keeps_the_name_of_no_document(archive):
    sample = archive.draw(facets={"document": ("document_1.txt",)})
    assert (sample.size, sample.facets) == (30, {"document": []})
