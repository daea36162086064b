"""A flag and a correction are about the term as printed: they stay with its words, and go with them."""

from playwright.sync_api import expect

from linking.spans import Candidate
from tests.annotator.annotating.test_moved_spans import MOVES, TEXT
from tests.browser.annotating.editor import COUGH, TUBERCULOSIS, saved
from tests.builders import annotate, make_passages, suggest

MOVE_IN_PAGE = """async ([before, span]) => {
  const script = document.querySelector("script[src*='passage']").src;
  const { flagAndTypoAt } = await import(new URL("flag-and-typo.js", script));
  const { flag, typo } = flagAndTypoAt(span, before);
  return { flag, typo };
}"""


def test_a_suggestions_flag_and_typo_outlast_a_change_of_concept(open_editor, passages):
    runner_up = Candidate("DOID:399", "tuberculosis", 0.5, "exact name")
    suggest(passages[0], {"phthisis": TUBERCULOSIS}, flag="obsolete", typo="phtisis", runners_up=(runner_up,))
    editor = open_editor()

    def typed_id():
        editor.type("DOID:4")
        editor.press("Enter")

    editor.press("1")
    for choose in (typed_id, editor.button("No suitable concept").click, None):
        expect(editor.annotations).to_have_count(1)
        editor.wait_until_saved()
        assert saved("flag", "flag_source", "typo") == [("obsolete", "suggestion", "phtisis")]
        if choose:
            editor.press("Control+z", "c")
            choose()


def test_other_words_get_their_own_flag_and_typo_and_undo_brings_back_the_old(open_editor, expert, corpus):
    [passage] = make_passages(corpus, "A bad conghh, then phthisis.")
    annotate(expert, passage, "conghh", TUBERCULOSIS, flag="obsolete", typo="cough", comment="mine")
    editor = open_editor(passage)
    editor.open_card("conghh")
    editor.button("Start a word earlier").click()
    expect(editor.page.get_by_label("Typo")).to_have_value("bad cough")
    editor.button("Reselect").click()
    editor.select("phthisis")
    expect(editor.page.get_by_label("Historical")).to_be_checked()
    editor.wait_until_saved()
    assert saved("text", "flag", "typo", "comment") == [("phthisis", "historical", "", "mine")]
    editor.press("Control+z")
    editor.wait_until_saved()
    assert saved("text", "flag", "typo") == [("bad conghh", "obsolete", "bad cough")]
    for before, span, after in MOVES:
        assert editor.page.evaluate(MOVE_IN_PAGE, [before, span]) == after, (TEXT, before, span)


def test_reselect_takes_a_tap_on_a_marked_word(open_editor, expert, passages):
    suggest(passages[0], {"measles": "DOID:8622"})
    annotate(expert, passages[0], "a cough", COUGH)
    editor = open_editor(viewport={"width": 820, "height": 1180}, has_touch=True, is_mobile=True)
    editor.card("a cough").locator("q").tap()
    for word in ("cough", "measles"):
        editor.button("Reselect").tap()
        editor.page.touchscreen.tap(*editor.centre_of(word))
        expect(editor.annotations.locator("q")).to_have_text(word)
