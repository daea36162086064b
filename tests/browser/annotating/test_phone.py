from playwright.sync_api import expect

from tests.browser.annotating.editor import COUGH, MEASLES, TUBERCULOSIS, saved
from tests.builders import make_passages, suggest

WEEKS = "The weeks went by. " * 60
IS_ON_TOP = """(element) => {
  const box = element.getClientRects()[0];
  return element.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2));
}"""


def test_a_phone_shows_a_card_with_its_words_and_a_double_tap_accepts_one(open_editor, corpus):
    [passage] = make_passages(corpus, f"A cough. {WEEKS} Then measles. {WEEKS} At last phthisis. {WEEKS}")
    suggest(passage, {"cough": COUGH, "measles": MEASLES, "phthisis": TUBERCULOSIS})
    editor = open_editor(passage, viewport={"width": 390, "height": 720}, has_touch=True, is_mobile=True)
    page = editor.page

    def assert_in_hand(words):
        expect(page.locator("#cards .active q")).to_have_text(words)
        assert all(page.locator(part).evaluate(IS_ON_TOP) for part in ("#cards .active q", "#passage mark.active"))

    assert_in_hand("cough")
    editor.stop_clock()
    for _ in range(2):
        page.locator("#cards .active .accept").dispatch_event("click")  # as a browser does that counts no taps
    page.clock.resume()
    assert_in_hand("measles")
    editor.press("c", "Enter")
    expect(editor.annotations).to_have_count(2)
    assert_in_hand("measles")
    editor.button("Next suggestion").tap()
    assert_in_hand("phthisis")
    editor.wait_until_saved()
    assert saved("text") == ["cough", "measles"]
