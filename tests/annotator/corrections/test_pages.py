import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.jobs.tasks import run_job
from annotator.models import Correction, Job, Passage, UnplacedWork
from tests.builders import annotate, make_passages, read
from tests.corrections import GOUT, MEASLES, correct, quotes, replace, take_back, unplaced
from tests.visiting import Visitor, texts

NEW = "He had gout and <b>mumps</b>."


@pytest.fixture
def passage(corpus, expert):
    passage = make_passages(corpus, "He had gont and measles.", "He got well in the end.", name="a.txt")[0]
    read(expert, passage, {"gont": GOUT, "measles": MEASLES})
    return passage


def preview(user, passage, text, **more):
    return Visitor(user).send(
        "correct_passage", passage.corpus_id, passage.number, passage=passage.pk, text=text, **more
    )


def save(user, passage, text):
    return preview(user, passage, text, save=preview(user, passage, text).context["form"].text_digest)


def test_only_a_previewed_text_is_saved(lead, passage):
    shown = preview(lead, passage, NEW)
    assert texts(shown, "//ins") == ["gout", "<b>mumps</b>."]
    assert texts(shown, "//*[contains(@class, 'work-list')]//li") == [
        "“measles” → measles · expert · passage 1",
        "“gont”, now “gout” → gout · expert · passage 1",
    ]
    edited = preview(lead, passage, "He had ague.", save=shown.context["form"].text_digest)
    assert "nothing is saved yet" in edited.text and not Correction.objects.exists()
    assert save(lead, passage, NEW).status_code == 302
    assert (Passage.objects.get(number=1).text, Correction.objects.get().user) == (NEW, lead)


@pytest.mark.parametrize(
    ("text", "error"),
    [(" \r\n", "needs some text"), ("He had gont and measles.\r\n", "nothing to correct"), ("a" * 50_001, "at most")],
    ids=["empty", "unchanged", "too long"],
)
def test_a_text_that_is_no_correction_is_refused(lead, passage, text, error):
    assert error in preview(lead, passage, text).text


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_line_breaks_stay_as_they_were_stored(corpus, lead, line_break):
    (passage,) = make_passages(corpus, f"  He had{line_break}gont.")
    save(lead, passage, "  He had\r\ngout.")
    assert Passage.objects.get().text == f"  He had{line_break}gout."


def test_a_form_for_an_earlier_text_is_refused_and_what_was_typed_is_shown(lead, passage):
    digest = preview(lead, passage, NEW).context["form"].text_digest
    correct(passage, "He had gout and measles.")
    answer = preview(lead, passage, NEW, save=digest)
    assert answer.status_code == 409 and NEW in texts(answer, "//*[@role='alert']/p")
    assert texts(answer, "//textarea") == ["He had gout and measles."]
    assert preview(lead, passage, "He had gout and measles.", save="a second click").status_code == 302
    assert Correction.objects.count() == 1


def test_only_a_lead_corrects_or_takes_back(corpus, passage, curator, outsider):
    new = correct(passage, NEW)
    for user, status in ((curator, 403), (outsider, 404)):
        answers = [
            preview(user, new, "Other."),
            Visitor(user).open("corrections", corpus.pk),
            Visitor(user).send("correction", corpus.pk, Correction.objects.get().pk),
        ]
        assert [answer.status_code for answer in answers] == [status] * 3
    elsewhere = outsider.memberships.get().corpus_id
    assert Visitor(outsider).send("correction", elsewhere, Correction.objects.get().pk).status_code == 404


def test_a_lead_with_a_queue_is_told_only_of_their_own_work(corpus, lead, passage):
    annotate(lead, passage, "gont", GOUT)
    shown = preview(lead, passage, NEW)
    assert "neither shown nor counted for 1 passage" in shown.text
    assert texts(shown, "//*[contains(@class, 'work-list')]//li") == ["“gont”, now “gout” → gout · lead · passage 1"]
    assert "reopened" not in shown.text
    correct(passage, NEW)
    assert "measles" not in Visitor(lead).open("corrections", corpus.pk).text


def test_work_on_a_dropped_passage_stays_hidden_from_a_lead_with_a_queue(corpus, lead, passage):
    second = Passage.objects.get(number=2)
    read(lead, second)
    replace(passage.document, second.text)
    assert not UnplacedWork.objects.waiting().visible_to(lead).exists()
    lead.memberships.update(takes_passages=False)
    assert UnplacedWork.objects.waiting().visible_to(lead).count() == 2


def test_so_does_work_that_had_no_place_before_its_passage_was_dropped(corpus, lead, passage):
    second = Passage.objects.get(number=2)
    read(lead, second)
    correct(passage, NEW)
    replace(passage.document, second.text)
    assert not UnplacedWork.objects.waiting().visible_to(lead).exists()
    take_back(passage.document)
    read(lead, Passage.objects.get(number=1))
    assert UnplacedWork.objects.waiting().visible_to(lead).get().quote == "measles"


def test_an_imports_preview_is_as_blind_as_whoever_opens_it(corpus, lead, passage):
    visitor = Visitor(lead)
    file = SimpleUploadedFile("a.txt", b"He had gout and mumps.\nHe got well in the end.")
    address = visitor.send("import_texts", corpus.pk, files=[file], replace_texts="on").url
    run_job(Job.objects.first())
    assert "“measles” → measles" in visitor.get(address).text
    lead.memberships.update(takes_passages=True)
    assert "→" not in visitor.get(address).text
    visitor.post(f"{address}confirm/")
    run_job(Job.objects.first())
    assert (unplaced(), Correction.objects.get().user) == (["measles"], lead)
    assert not any("measles" in job.summary or "1 annotation" in job.summary for job in Job.objects.all())


def test_only_its_author_places_it_and_a_lead_too_can_dismiss_it(corpus, expert, teammate, lead, outsider, passage):
    new = correct(passage, "He had gout and morbilli.")
    ids = corpus.pk, UnplacedWork.objects.waiting().get().pk
    place = {"passage": new.pk, "start": 16, "end": 24}
    for user in (teammate, lead, outsider):
        Visitor(user).send("place_again", *ids, **place)
    for user in (teammate, outsider):
        Visitor(user).send("dismiss_unplaced", *ids)
    assert unplaced() == ["measles"] and "measles" not in Visitor(teammate).open("home").text
    Visitor(lead).send("dismiss_unplaced", *ids)
    assert unplaced() == [] and "Bring back" in Visitor(lead).open("corrections", corpus.pk, dismissed="").text
    Visitor(lead).send("dismiss_unplaced", *ids, bring_back="")
    for wrong in ({"end": 99}, {"passage": passage.pk}):
        assert Visitor(expert).send("place_again", *ids, **place | wrong).status_code == 200
    for _ in range(2):
        assert Visitor(expert).send("place_again", *ids, **place).status_code == 302
    assert (quotes(), unplaced()) == (["gout", "morbilli"], [])
