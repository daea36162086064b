"""The deciding page, handled as a reviewer handles it."""

from django.urls import reverse
from playwright.sync_api import expect

from annotator.models import TermDecision
from tests.builders import make_passages, suggest

TUBERCULOSIS, MEASLES, COUGH, GOUT = "DOID:2957", "DOID:8622", "SYMP:0000614", "DOID:13189"
CONSUMPTION = [
    "He died of consumption last May.",
    "The consumption of milk has risen.",
    "Their consumption of beer is great.",
    "A galloping consumption carried her off.",
]
UNTIL_FETCHED = """async (count) => {
  const fetched = () => performance.getEntriesByType("resource").filter(({ name }) => name.includes("/names/lines/"));
  while (fetched().length < count) await new Promise((resolve) => setTimeout(resolve, 20));
}"""


def suggest_name(corpus, quote, concept, texts, **fields):
    """In one run with those that the corpus has already."""
    passages = make_passages(corpus, *texts)
    for passage in passages:
        suggest(passage, {quote: concept}, corpus.runs.first(), **fields)
    return passages


def suggest_three_names(corpus):
    """The list has them in this order. Returns the first one's passages."""
    passages = suggest_name(corpus, "consumption", TUBERCULOSIS, CONSUMPTION, confidence=0.6)
    suggest_name(corpus, "measles", MEASLES, ["She had measles twice.", "After measles he was deaf."], confidence=0.7)
    suggest_name(corpus, "cough", COUGH, ["The cough was worse."])
    return passages


def decided(*fields):
    """The decisions that were not withdrawn, oldest first."""
    return list(TermDecision.objects.filter(withdrawn_at=None).values_list(*fields, flat=len(fields) == 1))


def address(corpus, **query):
    return reverse("review_names", args=[corpus.pk], query=query)


class Reviewer:
    def __init__(self, page):
        self.page = page
        self.lines = page.locator("#lines > li")
        self.header = page.locator("#name header")
        self.no_name = page.locator("#no-name")
        self.picker = page.get_by_role("dialog", name="Choose a concept")
        self.problem = page.locator(".problem")
        self.status = page.locator("#saving")

    def sees(self, text, lines=None):
        expect(self.page.locator('#name[aria-busy="false"] h1 [data-part="text"]')).to_have_text(text)
        if lines is not None:
            expect(self.lines).to_have_count(lines)

    def look(self):
        self.page.locator("[data-too-soon]").first.wait_for(state="detached")

    def press(self, *keys):
        """As someone does who looks before each key. `page.keyboard` does not wait."""
        for key in keys:
            self.look()
            self.page.keyboard.press(key)

    def click(self, name):
        self.look()
        self.page.get_by_role("button", name=name).click()

    def line(self, words):
        return self.lines.filter(has_text=words)

    def choose(self, query):
        """In the picker, which is open."""
        self.picker.get_by_role("combobox", name="Search concepts").fill(query)
        self.page.keyboard.press("Enter")
        expect(self.picker).to_be_hidden()

    def wait_until_fetched(self, names):
        self.page.evaluate(UNTIL_FETCHED, names)

    def wait_until_saved(self):
        expect(self.status).to_have_text("All saved")
