from collections import Counter
from dataclasses import replace

import pytest

from annotator.annotating import actions
from annotator.counting.finding import Finder
from annotator.counting.queries import parse_query
from annotator.counting.records import Estimate, Measure, Search, Selection, Tier
from annotator.counting.samples.correcting import with_corrections
from annotator.counting.samples.drawing import enlarge_sample
from annotator.counting.samples.frame import Frame
from annotator.counting.samples.progress import progress_of
from annotator.counting.series import count
from annotator.models import Corpus, GoldMention, Passage, Reading, Run, Suggestion
from annotator.progress import Silent
from annotator.removal.purging import purge
from annotator.removal.removing import remove, restore
from annotator.removal.target import Target
from tests.annotator.counting.samples.archive import MEASLES, TUBERCULOSIS, true_links
from tests.builders import make_passages, read, suggest
from tests.corrections import correct
from tests.corrections import replace as transcribe
from tests.reviewing import decide_name


def exactly(hits):
    return Estimate(hits, hits, hits)


@pytest.fixture
def census(archive):
    sample = archive.draw(size=60)
    archive.read(sample.numbers)
    return sample


def test_the_estimate_is_the_hits_plus_the_weighted_errors(archive):
    for year in (1902, 1903, 1904):
        archive.add(year)
    sample = archive.draw(size=60)
    archive.read(sample.numbers)
    frame, series = Frame.unpacked(sample.frame), archive.series(by="year")
    read_in = Counter(map(frame.stratum, sample.numbers))
    errors = Counter()
    for number in sample.numbers:
        passage, stratum = archive.passage(number), frame.stratum(number)
        error = len(true_links(passage)) - passage.suggestions.count()
        errors[str(passage.document.year)] += error * sample.strata[stratum.name.lower()] / read_in[stratum]
    assert series.total.corrected.hits == pytest.approx(45 + errors.total())
    assert series.total.corrected.low <= 60 <= series.total.corrected.high
    corrected = {row.group: row.corrected.hits for row in series.rows if row.corrected}
    assert len(corrected) >= 3
    assert corrected == pytest.approx({year: 9 + errors[year] for year in corrected})
    assert "60 passages of a stratified random sample" in series.correction


def test_reading_everything_gives_the_truth(archive, census):
    series = archive.series(by="year")
    assert (series.total.hits, series.total.corrected) == (18, exactly(24))
    assert [row.corrected for row in series.rows] == [exactly(12)] * 2


def test_without_a_sample_it_costs_one_query(archive, corpus, django_assert_num_queries):
    counts = count(Search(Selection(corpus), (parse_query(TUBERCULOSIS, corpus),)))
    finder = Finder(counts.search.selection)
    with django_assert_num_queries(1):
        assert with_corrections(counts, finder) == counts


def test_passages_read_for_other_reasons_count_only_when_their_turn_has_come(archive):
    sample = archive.draw()
    archive.read(set(range(1, 61)) - {sample.numbers[10]})
    series = archive.series()
    assert series.total.corrected is None
    assert "39 of 40" in series.correction
    assert "30 more must be read" in series.correction
    archive.read([sample.numbers[10]])
    assert "readings of 40 passages" in archive.series().correction


def test_a_dispute_or_a_skip_holds_up_what_comes_after_it(archive, corpus, expert, teammate):
    Corpus.objects.update(readings_required=2)
    numbers = archive.draw().numbers
    archive.read(numbers[:6])
    archive.read([*numbers[:2], *numbers[4:6]], teammate)
    disputed = archive.passage(numbers[2])
    read(teammate, disputed, {disputed.text.split()[0]: MEASLES})
    actions.set_status(teammate, archive.passage(numbers[3]), Reading.Status.SKIPPED, "unreadable")
    progress = progress_of(corpus.count_samples.get(), None)
    assert (progress.prefix, progress.read, progress.held_up) == (numbers[:2], 5, 3)
    assert (progress.disputed, progress.skipped) == ([numbers[2]], [numbers[3]])
    Passage.objects.filter(number__in=numbers[2:4]).update(is_excluded=True)
    assert progress_of(progress.sample, None).prefix == numbers[:6]


def test_a_group_with_few_sampled_passages_is_not_corrected(archive):
    archive.add(1902, tens=1)
    archive.read(archive.draw().numbers)
    series = archive.series(by="year")
    assert [bool(row.corrected) for row in series.rows] == [True, True, False]
    assert "fewer than 10 sampled passages (1)" in series.correction


def test_what_is_learned_after_the_draw_changes_the_hits_and_not_the_estimate(archive, corpus, sample, lead):
    before = archive.series().total
    decide_name(lead, corpus, "consumption", TUBERCULOSIS, None)
    assert archive.series().total == replace(before, hits=12, passages=12, extent=archive.series().total.extent)
    assert archive.series(tier=Tier.SUGGESTED).total.corrected == before.corrected
    run = Run.objects.create(corpus=corpus, linker="retrieval")
    for passage in corpus.passages.all():
        suggest(passage, true_links(passage) if passage.number in sample.numbers else {}, run)
    Corpus.objects.update(shown_run=run)
    corpus.refresh_from_db()
    assert archive.series().total.corrected == before.corrected


def test_a_narrower_view_is_corrected_and_a_wider_one_only_where_it_was_sampled(archive):
    archive.add(1902)
    archive.read(archive.draw(size=60, until=1901).numbers)
    assert archive.series(since=1901, until=1901).total.corrected == exactly(12)
    wider = archive.series(by="year")
    assert [row.corrected for row in (*wider.rows, wider.total)] == [exactly(12), exactly(12), None, None]
    assert "30 of these passages are outside" in wider.correction


def test_a_little_new_text_widens_the_interval_until_it_is_gold_and_much_needs_a_new_sample(archive, corpus, census):
    (late,) = make_passages(corpus, "The consumption of gas.")
    assert archive.series().total.corrected == exactly(24)  # no run has covered it
    suggest(late, {"consumption": TUBERCULOSIS}, archive.run)
    assert archive.series().total.corrected == Estimate(25, 24, 26)
    archive.read([late.number])
    assert archive.series().total.corrected == exactly(24)
    archive.add(1902)
    assert archive.series().total.corrected is None


def test_excluded_and_removed_text_leaves_the_estimate_and_comes_back(archive, corpus, census, lead):
    Passage.objects.filter(number=4).update(is_excluded=True)
    assert archive.series().total.corrected == exactly(23)
    target = Target(corpus, documents=corpus.documents.filter(year=1901))
    removal = remove(target, lead)
    assert archive.series().total.corrected == exactly(11)
    restore(removal)
    assert archive.series().total.corrected == exactly(23)
    purge([remove(target, lead)], Silent())
    assert archive.series().total.corrected == exactly(11)


def test_a_sample_goes_with_its_corpus(archive, corpus, lead):
    sample = archive.draw()
    purge([remove(Target(corpus), lead)], Silent())
    assert not type(sample).objects.exists()


def test_a_passage_that_is_corrected_split_or_joined_is_counted_once(archive, corpus, census):
    correct(archive.passage(1), "A case of phthisis!")
    assert archive.series().total.corrected == exactly(24)
    document = corpus.documents.get(year=1900)
    texts = list(document.passages.order_by("line").values_list("text", flat=True))
    joined = transcribe(document, f"{texts[0]} {texts[1]}", *texts[2:])
    assert (joined[0].standing, archive.series().total.corrected) == ("gold", exactly(24))
    transcribe(document, *texts)
    assert archive.series().total.corrected == exactly(24)


def test_of_several_samples_the_one_that_covers_the_view_and_has_most_of_it_is_used(archive):
    archive.add(1902)
    narrow, wide = archive.draw(seed=1, since=1902), archive.draw(seed=2)
    archive.read({*narrow.numbers, *wide.numbers})
    archive.draw(seed=3)
    assert "seed 2" in archive.series().correction
    assert "seed 1" in archive.series(since=1902).correction


def test_an_enlarged_sample_keeps_its_estimate_while_the_rest_is_read(archive, sample):
    before = archive.series().total.corrected
    enlarge_sample(sample, 60)
    assert archive.series().total.corrected == before
    archive.read(sample.numbers[40:])
    assert archive.series().total.corrected == exactly(24)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda search: replace(search, measure=Measure.SHARE_OF_PASSAGES), "Shares are not"),
        (lambda search: replace(search, by_name=True), "one of its names"),
        (lambda search: replace(search, queries=(replace(search.queries[0], name="phthisis"),)), "one of its names"),
        (lambda search: replace(search, queries=(replace(search.queries[0], beside=search.queries),)), "its company"),
        (lambda search: replace(search, selection=replace(search.selection, tier=Tier.GOLD)), "Gold is what"),
    ],
)
def test_a_view_that_a_sample_does_not_answer_says_so(archive, corpus, sample, change, reason):
    for series in count(change(Search(Selection(corpus), (parse_query(TUBERCULOSIS, corpus),)))).series:
        assert series.total.corrected is None
        assert reason in series.correction


def test_an_annotator_learns_neither_the_figure_nor_that_a_question_has_a_sample(archive, corpus, sample, expert):
    series = archive.series(viewer=expert.memberships.get())
    corpus.count_samples.all().delete()
    assert archive.series(viewer=expert.memberships.get()) == series


def test_a_sample_follows_its_concept_when_another_takes_its_place(archive, corpus, census):
    corpus.settlements = {TUBERCULOSIS: {"concept": MEASLES, "label": "measles", "release": ""}}
    corpus.save()
    assert archive.series(MEASLES).total.corrected == exactly(24)


def test_a_curator_gets_no_figure_from_a_passage_that_they_are_reading(archive, sample, curator):
    member = curator.memberships.get()
    assert archive.series(viewer=member).total.corrected == archive.series().total.corrected
    actions.start_or_resume(curator, archive.passage(sample.numbers[5]))
    assert archive.series(viewer=member).total.corrected is None


def test_a_blind_curators_figure_does_not_depend_on_what_is_hidden_from_them(archive, corpus, curator):
    archive.add(1902, tens=6)
    corpus.unassisted_share = 0.2
    corpus.save()
    sample = archive.draw(size=60)
    archive.read(sample.numbers)
    member = curator.memberships.get()
    before = archive.series(viewer=member, by="year")
    hidden = corpus.passages.filter(draw__lt=0.2).in_queue_of(curator)
    visible_truth = sum(len(true_links(passage)) for passage in corpus.passages.exclude(pk__in=hidden))
    assert before.total.extent.hidden.passages == len(hidden) > 0
    assert before.total.corrected.low <= visible_truth <= before.total.corrected.high
    assert "seed" not in before.correction

    frame = Frame.unpacked(sample.frame)
    codes = frame.codes.copy()
    codes[[passage.number for passage in hidden]] = 9
    corpus.count_samples.update(frame=Frame(codes).packed())
    Suggestion.objects.filter(passage__in=hidden).update(concept=MEASLES)
    GoldMention.objects.filter(passage__in=hidden).delete()
    assert archive.series(viewer=member, by="year") == before
