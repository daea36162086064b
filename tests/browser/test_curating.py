"""A curator's own mentions, reading with gold, and a lead's runs and jobs."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotator.jobs.tasks import run_job
from annotator.models import Corpus, GoldMention, Job, Passage, Reading, Run
from tests.browser.accessibility import assert_accessible
from tests.builders import make_passages, read, suggest
from tests.commands import run

PULMONARY, TUBERCULOSIS, MEASLES, GOUT = "DOID:2957", "DOID:399", "DOID:8622", "DOID:13189"
TEXT = "😷 Of gout, then phthisis, then measles and asthma, and at last of whooping cough."
AGREED = {"measles and asthma": MEASLES, "whooping": None, "cough": None}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
BOX_OF_WORDS = """(words) => {
  const walker = document.createTreeWalker(document.getElementById("curated-text"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && !walker.currentNode.data.includes(words));
  const range = new Range(), start = walker.currentNode.data.indexOf(words);
  range.setStart(walker.currentNode, start);
  range.setEnd(walker.currentNode, start + words.length);
  return range.getBoundingClientRect().toJSON();
}"""


@pytest.fixture
def passage(corpus, expert, teammate):
    """Both missed the gout, and they differ on phthisis."""
    (passage,) = make_passages(corpus, TEXT)
    read(expert, passage, {"phthisis": PULMONARY, **AGREED})
    read(teammate, passage, {"phthisis": TUBERCULOSIS, **AGREED})
    return passage


def button(page, name):
    return page.get_by_role("button", name=name)


def tick(page, words, concept):
    page.get_by_role("group", name=words, exact=True).get_by_label(concept).check()


def save(page):
    button(page, "Save").click()
    expect(page.get_by_text("No vote was cast")).to_be_visible()


def gold():
    return dict(GoldMention.objects.values_list("text", "experts"))


def test_a_curator_adds_splits_joins_and_takes_back_without_a_vote(open_page, passage, lead):
    page = open_page(lead, passage.get_absolute_url())
    expect(page.get_by_role("heading", level=1)).to_contain_text("Curate passage 1")
    box = page.evaluate(BOX_OF_WORDS, "gout")
    page.mouse.move(box["left"] + 1, box["top"] + 8)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, box["top"] + 8)
    page.mouse.up()
    button(page, "Link “gout”").click()
    tick(page, "gout", GOUT)
    assert "csrf" not in page.url
    assert_accessible(page)
    save(page)
    expect(page.get_by_role("heading", level=1)).to_contain_text("1 open dispute")

    button(page, "Split “measles and asthma”").click()
    tick(page, "measles", MEASLES)
    tick(page, "asthma", "DOID:2841")
    save(page)
    button(page, "Join with the next: “whooping”").click()
    page.get_by_label("Find another").fill("pertussis")
    page.locator("[id$=-found]").get_by_label("DOID:1116").check()
    save(page)

    page.locator("#curated-text").focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    tick(page, "then phthisis", PULMONARY)
    button(page, "Drop “then”").click()
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("would settle the dispute on “phthisis”")
    page.get_by_label("Settle it with this mention").check()
    save(page)
    assert gold() == {"gout": 0, "phthisis": 1, "measles": 0, "asthma": 0, "whooping cough": 0}

    button(page, "Take back “asthma”").click()
    expect(button(page, "Split “measles and asthma”")).to_be_visible()
    assert gold() == {"gout": 0, "phthisis": 1, "measles and asthma": 2, "whooping cough": 0}
    assert not Reading.objects.filter(user=lead).exists()


def test_a_curator_who_insists_on_reading_outvotes_no_dispute(open_page, corpus, expert, teammate, lead):
    (passage,) = make_passages(corpus, TEXT)
    read(expert, passage, {"phthisis": PULMONARY})
    read(teammate, passage)
    page = open_page(lead, passage.get_absolute_url())
    page.get_by_role("link", name="read it yourself").click()
    page.wait_for_url("**/?read")
    page.locator("[data-too-soon]").first.wait_for(state="detached")
    button(page, "Finish and next").click()
    page.wait_for_url("**/next/**")
    page.goto(reverse("dispute", args=[corpus.pk, 1]))
    expect(page.get_by_text("Such a reading makes no majority")).to_be_visible()
    assert Passage.objects.values_list("standing", "finished_readings").get() == ("disputed", 3)


def test_by_touch_a_mention_is_added_and_a_document_shows_gold_and_concepts(open_page, corpus, expert, teammate, lead):
    (passage,) = make_passages(corpus, TEXT)
    for reader in (expert, teammate):
        read(reader, passage, {"measles": MEASLES})
    page = open_page(lead, passage.get_absolute_url(), **PHONE)
    box = page.evaluate(BOX_OF_WORDS, "gout")
    page.touchscreen.tap(box["left"] + 5, box["top"] + 8)
    button(page, "Link “gout”").tap()
    tick(page, "gout", GOUT)
    save(page)
    page.get_by_role("link", name="Read the document with its gold").tap()
    tip = page.locator("#concept-tip")
    page.locator("p mark.curated").tap()
    expect(tip).to_have_text(f"gout ({GOUT}); by a curator alone")
    page.keyboard.press("Tab")
    expect(tip).to_have_text(f"measles ({MEASLES})")
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(tip).to_be_empty()


def test_withheld_help_is_told_and_a_highlight_in_a_list_shows_its_concept(open_page, corpus, passage, expert):
    suggest(passage, {"gout": GOUT})
    Corpus.objects.update(unassisted_share=1)
    page = open_page(expert, reverse("document", args=[corpus.pk, passage.document_id]))
    page.get_by_role("link", name="Show suggestions").click()
    expect(page.get_by_text("any suggestions for it are withheld")).to_be_visible()
    page.goto(reverse("my_annotations", args=[corpus.pk]))
    page.locator("mark", has_text="phthisis").click()
    expect(page.locator("#concept-tip")).to_contain_text(PULMONARY)


def test_a_narrower_run_is_started_again_named_and_shown_only_when_chosen(open_page, corpus, passage, lead):
    run("prelink", corpus.name, "--linker", "retrieval")
    first = Run.objects.get()
    Corpus.objects.update(suggested_namespaces=["DOID"])
    page = open_page(lead, reverse("runs", args=[corpus.pk]))
    button(page, "Start").click()
    button(page, "Cancel").click()
    button(page, "Start again").dblclick()
    expect(button(page, "Cancel")).to_be_visible()
    assert Job.objects.count() == 2
    run_job(Job.objects.first())
    page.reload()
    expect(page.locator(".summary")).to_contain_text(f"it looks only for DOID. Annotators see Run {first.pk}")

    page.locator("#job-state").get_by_role("link", name="Runs").click()
    page.get_by_role("link", name=f"Run {Run.objects.first().pk}: retrieval, DOID").click()
    page.get_by_label("Name").fill("Diseases only")
    button(page, "Rename").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Diseases only")
    page.goto(reverse("runs", args=[corpus.pk]))
    expect(page.locator("#seen")).not_to_contain_text("Diseases only")
    page.get_by_role("radio", name="Diseases only").check()
    button(page, "Show the chosen run").click()
    expect(page.locator("#seen")).to_contain_text("Diseases only (1 passage)")
