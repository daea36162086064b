import pytest
from django.urls import reverse
from lxml import html

from annotator.annotating import actions
from annotator.models import Corpus, CountSample
from tests.annotator.counting.samples.archive import MEASLES, TUBERCULOSIS, make_archive
from tests.builders import read
from tests.categories import edit_category, make_category
from tests.visiting import Visitor, downloaded, texts

PANEL = "//*[@id='corrected']"


@pytest.fixture
def archive(corpus, expert):
    return make_archive(corpus, expert)


def press(visitor, page, nth=0, **changes):
    form = html.fromstring(page.text).xpath(f"{PANEL}//form")[nth]
    return visitor.post(form.action, dict(form.form_values()) | changes, follow=True)


def test_press_read_through_the_queue_and_see_the_corrected_chart(archive, corpus, expert, lead):
    leading, reading = Visitor(lead), Visitor(expert)
    page = leading.open("explore", corpus.pk, q=TUBERCULOSIS, by="year")
    assert "40 more must be read" in texts(press(leading, page), PANEL)[0]
    assert "has a sample already" in press(leading, page).text
    sample, given = CountSample.objects.get(), []
    for _ in range(60):
        address = reading.open("next_passage", corpus.pk, after=given[-1] if given else "").url
        given.append(int(address.rstrip("/").rpartition("/")[2]))
        archive.read(given[-1:])
    assert given == sample.numbers

    page = leading.open("explore", corpus.pk, q=TUBERCULOSIS, by="year")
    assert "about 24 (24 to 24), where the checked tier has 18 hits" in texts(page, PANEL)[0]
    figure = leading.open("explore_figure", corpus.pk, "svg", q=TUBERCULOSIS, by="year").getvalue().decode()
    assert "Corrected from the readings" in figure
    rows = downloaded(leading.open("explore_table", corpus.pk, q=TUBERCULOSIS, by="year"))
    assert [float(row["corrected_hits"]) for row in rows[:2]] == [12, 12]
    assert not texts(reading.open("explore", corpus.pk, q=TUBERCULOSIS), PANEL)


def test_each_disease_has_its_button_and_words_and_annotators_have_none(archive, corpus, expert, curator):
    visitor = Visitor(curator)
    press(visitor, visitor.open("explore", corpus.pk, q=["phthisis", TUBERCULOSIS, MEASLES], since=1901), nth=1)
    assert CountSample.objects.values_list("query", "since", "size").get() == (MEASLES, 1901, 30)
    assert not texts(visitor.open("explore", corpus.pk, q="phthisis"), PANEL)
    assert not texts(Visitor(expert).open("explore", corpus.pk, q=TUBERCULOSIS), PANEL)


@pytest.mark.parametrize("wrong", [{"size": "many"}, {"size": 5}, {"series": 4}, {"seed": -1}])
def test_a_wrong_value_draws_nothing_and_leads_back_to_the_chart(archive, corpus, lead, wrong):
    visitor = Visitor(lead)
    page = press(visitor, visitor.open("explore", corpus.pk, q=TUBERCULOSIS), **wrong)
    assert texts(page, PANEL)
    assert not CountSample.objects.exists()


def test_only_curators_reach_the_samples(archive, corpus, expert, outsider):
    sample = archive.draw()
    for user, status in ((expert, 403), (outsider, 404)):
        visitor = Visitor(user)
        assert visitor.open("count_samples", corpus.pk).status_code == status
        assert visitor.send("draw_count_sample", corpus.pk).status_code == status
        assert visitor.send("change_count_sample", corpus.pk, sample.pk, stop="").status_code == status
    elsewhere = outsider.memberships.get().corpus_id
    assert Visitor(outsider).send("change_count_sample", elsewhere, sample.pk, stop="").status_code == 404


def test_the_list_stops_resumes_and_enlarges(archive, corpus, lead):
    sample, visitor = archive.draw(), Visitor(lead)
    for sent, state in (({"stop": ""}, (True, 40)), ({"size": 50}, (True, 50)), ({"resume": ""}, (False, 50))):
        visitor.send("change_count_sample", corpus.pk, sample.pk, **sent)
        assert CountSample.objects.values_list("is_stopped", "size").get() == state
    assert "0 of 50 sampled passages" in visitor.open("count_samples", corpus.pk).text


def test_a_curator_is_led_to_a_dispute_unless_they_are_reading_it(archive, corpus, teammate, curator, lead):
    Corpus.objects.update(readings_required=2)
    passage = archive.passage(archive.draw().numbers[0])
    archive.read([passage.number])
    read(teammate, passage, {passage.text.split()[0]: MEASLES})
    link = reverse("dispute", args=[corpus.pk, passage.number])
    assert link in Visitor(curator).open("count_samples", corpus.pk).text
    actions.start_or_resume(curator, passage)
    blind, free = (Visitor(user).open("count_samples", corpus.pk).text for user in (curator, lead))
    for told in (link, "18 passages with checked hits", "The seed is 1"):
        assert told in free
        assert told not in blind


def test_a_renamed_category_keeps_its_sample_and_a_changed_one_needs_another(archive, corpus, lead):
    first = make_category(lead, corpus, "Wasting", TUBERCULOSIS, "coal")
    archive.read(archive.draw(size=60, query=first.query_text).numbers)
    renamed = edit_category(lead, first, name="Decline")
    assert archive.series(first.query_text).total.corrected.hits == 30
    edit_category(lead, renamed, MEASLES)
    changed = archive.series(first.query_text)
    assert changed.total.corrected is None
    assert "has changed" in changed.correction
    assert archive.series(first.pinned_text).total.corrected.hits == 30
