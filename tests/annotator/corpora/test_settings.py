from collections import Counter

import pytest

from annotator.annotating import actions
from annotator.annotating.queue import next_passage
from annotator.corpora import queue_order, settings
from annotator.exchange.texts.storing import store_document
from annotator.formats.records import DocumentRecord, PassageRecord
from annotator.jobs.tasks import run_job
from annotator.models import Corpus, Job, Passage
from tests.builders import make_corpus, make_passages, read, suggest
from tests.visiting import Visitor, texts

GOUT = {"gout": "DOID:13189"}


@pytest.fixture
def save(corpus, lead):
    """Sends the form as the page shows it, with these changes."""

    def save(**changes):
        visitor = Visitor(lead)
        shown = visitor.open("corpus_settings", corpus.pk).context["form"].initial
        data = {name: value for name, value in (shown | changes).items() if value is not None}
        response = visitor.send("corpus_settings", corpus.pk, **data)
        corpus.refresh_from_db()
        return response

    return save


def work_through(user, corpus):
    reached = []
    while passage := next_passage(user, corpus, reached[-1] if reached else None):
        reached.append(passage)
        read(user, passage)
    return reached


def sampled():
    return set(Passage.objects.filter(in_sample=True).values_list("number", flat=True))


def test_settings_are_saved_and_shown_again_as_typed(corpus, save):
    changes = {"licence": "cc0-1.0", "namespaces": ["DOID"], "suggestions": "never", "others_spans": "hidden"}
    save(unassisted_share="7", name="Lancet", **changes)
    save()
    assert Corpus.objects.values(*changes).get() == changes
    assert (corpus.unassisted_share, corpus.name) == (0.07, "Lancet")


@pytest.mark.parametrize(
    "mistake",
    [
        {"readings_required": 0},
        {"unassisted_share": 101},
        {"unassisted_share": "nan"},
        {"unassisted_share": ""},
        {"sample_size": 10**30},
        {"namespaces": ["NONE"]},
        {"name": "Taken"},
        {"name": "two\nlines"},
    ],
)
def test_a_wrong_setting_saves_nothing(corpus, save, mistake):
    make_corpus("Taken")
    assert list(save(licence="cc0-1.0", **mistake).context["form"].errors) == list(mistake)
    assert corpus.licence == ""


def test_only_a_lead_changes_settings_and_exclusions(corpus, expert, curator, outsider):
    make_passages(corpus, "One.")
    for user, status in ((expert, 403), (curator, 403), (outsider, 404)):
        assert Visitor(user).send("corpus_settings", corpus.pk, readings_required=1).status_code == status
        assert Visitor(user).send("exclusions", corpus.pk, numbers="1").status_code == status


def test_changing_the_readings_changes_gold_and_the_queue(corpus, save, expert, teammate, curator):
    (passage,) = make_passages(corpus, "A case of gout.")
    read(expert, passage, GOUT)
    save(readings_required=1)
    assert Passage.objects.gold().get().gold_mentions.count() == 1
    assert next_passage(teammate, corpus) is None
    save(readings_required=3)
    assert not Passage.objects.gold().exists()
    assert next_passage(teammate, corpus) == passage
    assert (read(curator, passage).saw_others, read(teammate, passage).saw_others) == (True, False)


def test_a_sample_is_even_over_the_years_and_so_is_its_order(corpus, save, expert):
    for year, size in ((1900, 20), (1900, 20), (1900, 20), (1910, 20), (1910, 20), (1920, 2)):
        make_passages(corpus, *["Text."] * size, year=year)
    save(sample_size=18)
    documents = [passage.document for passage in work_through(expert, corpus)]
    assert Counter(document.year for document in documents) == {1900: 8, 1910: 8, 1920: 2}
    in_turn = list(dict.fromkeys(documents))
    assert documents == sorted(documents, key=in_turn.index)
    assert {document.year for document in in_turn[:3]} == {1900, 1910, 1920}


def test_the_seed_decides_the_sample_and_a_larger_one_holds_the_smaller(corpus, save, monkeypatch):
    monkeypatch.setattr(queue_order, "BATCH", 7)
    for year in (1900, None):
        make_passages(corpus, *["Text."] * 20, year=year)
    drawn = []
    for changes in (
        {"sample_size": 5},
        {"sample_seed": 2},
        {"sample_seed": 1},
        {"sample_size": 12},
        {"sample_size": ""},
    ):
        save(**changes)
        drawn.append(sampled())
    assert [len(each) for each in drawn] == [5, 5, 5, 12, 40]
    assert drawn[1] != drawn[0] == drawn[2] < drawn[3]


def test_later_imports_stay_outside_the_sample_until_it_is_drawn_again(corpus, save):
    make_passages(corpus, "One.", "Two.", year=1900)
    save(sample_size=2)
    store_document(corpus, DocumentRecord("later.txt", (PassageRecord(line=1, text="Three."),), date="1910"))
    assert sampled() == {1, 2}
    save(rearrange="")
    assert 3 in sampled()


def test_likely_historical_terms_come_first(corpus, save, expert):
    make_passages(corpus, "Measles.", "He died of Phthisis.", "The consumption of milk.", "Bright's disease.")
    flagged, _ = make_passages(corpus, "The old trouble.", "Nothing.")
    suggest(flagged, {"old trouble": "DOID:13189"}, flag="historical")
    save(historical_first=True)
    assert [passage.number for passage in work_through(expert, corpus)] == [2, 4, 5, 1, 3, 6]
    save(historical_first=False)
    assert set(Passage.objects.values_list("rank", flat=True)) == {0}


def test_a_modern_spelling_of_a_historical_term_does_not_come_first(corpus, save, expert):
    make_passages(corpus, "A lipoma and an aortic aneurysm.", "A sarcoma, then two Lipomata.", "Aneurisms.", "Gout.")
    save(historical_first=True)
    assert [passage.number for passage in work_through(expert, corpus)] == [2, 3, 1, 4]


def test_a_large_corpus_is_ordered_by_a_job(corpus, save, monkeypatch):
    monkeypatch.setattr(settings, "MAX_PASSAGES_WITHOUT_JOB", 2)
    make_passages(corpus, "One.", "Two.", "Three.")
    response, job = save(sample_size=1), Job.objects.get()
    assert response.url == job.get_absolute_url()
    run_job(job)
    assert (job.status, len(sampled())) == ("done", 1)


def test_excluded_passages_leave_the_queue_and_can_be_put_back(corpus, lead, expert):
    make_passages(corpus, *["Text."] * 6)
    make_passages(corpus, "Buy soap.", name="adverts.txt")
    visitor = Visitor(lead)
    visitor.send("exclusions", corpus.pk, numbers="1; 3 – 5,", document="adverts.txt")
    assert [passage.number for passage in work_through(expert, corpus)] == [2, 6]
    assert "5 excluded" in texts(visitor.open("exclusions", corpus.pk), "//h2")
    visitor.send("exclusions", corpus.pk, numbers="1", include="")
    assert [passage.number for passage in work_through(expert, corpus)] == [1]


@pytest.mark.parametrize("numbers", ["", "0", "1, 3", "2-1", "one", "1,002", "1-", "9" * 30])
def test_unclear_numbers_exclude_nothing(corpus, lead, numbers):
    make_passages(corpus, "One.", "Two.")
    assert Visitor(lead).send("exclusions", corpus.pk, numbers=numbers).context["form"].errors
    assert not Passage.objects.filter(is_excluded=True).exists()


def test_skipped_passages_are_offered_for_exclusion(corpus, lead, expert):
    actions.set_status(expert, make_passages(corpus, "Buy soap.")[0], "skipped", "not_medical")
    assert texts(Visitor(lead).open("exclusions", corpus.pk), "//p[@class='book']") == ["Not Medical Buy soap."]


def test_excluding_and_putting_back_is_no_way_to_see_labels_unrecorded(corpus, lead, expert):
    (passage,) = make_passages(corpus, "A case of gout.")
    lead.memberships.get().take_passages()
    read(expert, passage, GOUT)
    Visitor(lead).send("exclusions", corpus.pk, numbers="1")
    Visitor(lead).send("exclusions", corpus.pk, numbers="1", include="")
    assert read(lead, passage).saw_others


def test_a_refused_form_names_the_clash_and_the_page_still_shows_the_stored_corpus(corpus, save):
    make_corpus("Taken")
    response = save(name="Taken", readings_required=7)
    assert response.context["form"].errors == {"name": ["There is a corpus “Taken” already; choose another name."]}
    assert response.context["corpus"].readings_required == 2
