"""The annotation page, handled as an expert handles it."""

from datetime import datetime, timedelta

from playwright.sync_api import expect

from annotator.models import Annotation

TEXT = "His father died of phthisis. He has a cough, with chronic bronchitis, and had measles (twice) as a boy."
TUBERCULOSIS, COUGH, BRONCHITIS, MEASLES = "DOID:2957", "SYMP:0000614", "DOID:6132", "DOID:8622"
CHANGES = "**/changes/"

# Where the first and the last character of some words stand in the window.
LOCATE_WORDS = """(words) => {
  const passage = document.getElementById("passage");
  const boxOf = (unit) => {
    const walker = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && unit >= walker.currentNode.length) unit -= walker.currentNode.length;
    const range = new Range();
    range.setStart(walker.currentNode, unit);
    range.setEnd(walker.currentNode, unit + 1);
    return range.getBoundingClientRect();
  };
  const at = passage.textContent.indexOf(words);
  const [first, last] = [boxOf(at), boxOf(at + words.length - 1)];
  return [[first.left + 1, first.top + first.height / 2], [last.right - 1, last.top + last.height / 2]];
}"""
# Selects as a finger does, with no mouse event; `from` and `to` count UTF-16 units.
SELECT_BY_TOUCH = """([from, to]) => {
  const place = (unit) => {
    const walker = document.createTreeWalker(document.getElementById("passage"), NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && unit > walker.currentNode.length) unit -= walker.currentNode.length;
    return [walker.currentNode, unit];
  };
  getSelection().setBaseAndExtent(...place(from), ...place(to));
}"""


def saved(*fields, **filters):
    """The annotations in the database, in the order of the text."""
    found = Annotation.objects.current().filter(**filters).order_by("passage", "start", "end", "concept")
    return list(found.values_list(*fields, flat=len(fields) == 1))


class Editor:
    def __init__(self, page):
        self.page = page
        self.picker = page.get_by_role("dialog", name="Choose a concept")
        self.results = self.picker.get_by_role("listbox").get_by_role("option")
        self.annotations = page.locator("#cards .annotation")
        self.proposals = page.locator("#cards .proposal:not(.rejected)")
        self.status = page.locator("#saving")
        self.problem = page.locator(".problem")
        self.wait_until_ready()

    def wait_until_ready(self):
        expect(self.page.locator("#counts")).to_contain_text("annotation")

    def wait_for_passage(self, passage):
        self.page.wait_for_url(f"**{passage.get_absolute_url()}")
        self.wait_until_ready()

    def press(self, *keys):
        """As someone does who looks before each key. `page.keyboard` does not wait."""
        for key in keys:
            self.page.locator("[data-too-soon]").first.wait_for(state="detached")
            self.page.keyboard.press(key)

    def finish(self):
        """Though suggestions are unanswered."""
        self.press("f")
        expect(self.page.locator("#message")).to_contain_text("unanswered")
        self.press("f")

    def stop_clock(self):
        """Whatever follows happens in one instant, on this page and the next, until `page.clock` is moved on."""
        self.page.locator("[data-too-soon]").first.wait_for(state="detached")
        self.page.clock.install(time=datetime.now())
        self.page.clock.pause_at(datetime.now() + timedelta(minutes=1))

    def type(self, text):
        self.page.keyboard.type(text)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def card(self, words):
        return self.page.locator("#cards > li").filter(has=self.page.locator(f'q:text-is("{words}")'))

    def open_card(self, words):
        self.card(words).locator("q").click()

    def centre_of(self, words):
        (left, top), (right, _) = self.page.evaluate(LOCATE_WORDS, words)
        return (left + right) / 2, top

    def select(self, words):
        start, end = self.page.evaluate(LOCATE_WORDS, words)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()

    def link(self, words, query=None):
        self.select(words)
        if query:
            self.page.locator("#picker-query").fill(query)
        self.press("Enter")
        expect(self.picker).to_be_hidden()

    def wait_until_saved(self):
        expect(self.status).to_have_text("All saved")
