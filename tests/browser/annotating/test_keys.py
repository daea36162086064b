"""A key acts on the card that the expert believes is in hand, and never answers a suggestion unseen."""

from playwright.sync_api import expect

from annotator.models import Reading, Rejection
from linking.spans import Candidate
from tests.browser.annotating.editor import BRONCHITIS, COUGH, MEASLES, TUBERCULOSIS, saved
from tests.builders import make_passages, suggest

A_LOOK_MS = 1000


def test_whatever_accepts_a_suggestion_but_enter_keeps_it_in_hand(open_editor, passages):
    runner_up = Candidate("DOID:399", "tuberculosis", 0.5, "exact name")
    links = {"phthisis": TUBERCULOSIS, "cough": COUGH, "bronchitis": BRONCHITIS, "measles": MEASLES}
    suggest(passages[0], links, runners_up=(runner_up,))
    editor = open_editor()
    for keys in (["h"], ["o"], ["b"], ["u"], ["1"], ["c", "Enter"], ["Shift+ArrowRight", "Enter"]):
        editor.press(*keys)
        expect(editor.annotations).to_be_focused()
        editor.press("Control+z")
        expect(editor.card("phthisis")).to_be_focused()
    editor.press("h", "m")
    editor.type("of the lungs?")
    editor.press("Escape", "Enter")
    expect(editor.card("cough")).to_be_focused()
    editor.press("j", "Alt+Shift+ArrowLeft", "Alt+Shift+ArrowLeft")
    expect(editor.page.locator("#picker-query")).to_have_value("with chronic bronchitis")
    editor.wait_until_saved()
    assert saved("text", "flag", "comment") == [("phthisis", "historical", "of the lungs?")]


def test_a_key_that_comes_too_soon_never_answers_the_next_suggestion(open_editor, suggested):
    editor = open_editor()
    keyboard, clock = editor.page.keyboard, editor.page.clock
    editor.stop_clock()
    keyboard.press("Enter")
    keyboard.press("m")
    keyboard.type("sure?")
    keyboard.press("Escape")
    keyboard.press("Enter")
    for key in ("Enter", "a", "x", "Backspace"):
        keyboard.press(key)
    expect(editor.proposals.locator("q")).to_have_text(["cough", "bronchitis"])
    clock.run_for(A_LOOK_MS)
    keyboard.down("x")
    keyboard.press("h")
    clock.run_for(A_LOOK_MS)
    keyboard.down("x")
    keyboard.up("x")
    clock.resume()
    editor.wait_until_saved()
    assert saved("text", "comment") == [("phthisis", "sure?")]
    assert [rejection.text for rejection in Rejection.objects.all()] == ["cough"]


def test_a_key_first_brings_back_a_card_that_was_scrolled_away(open_editor, corpus):
    [passage] = make_passages(corpus, "A cough. " + "The weeks went by. " * 300)
    suggest(passage, {"cough": COUGH})
    editor = open_editor(passage)
    for key, kind in (("Enter", editor.proposals), ("x", editor.annotations)):
        editor.page.locator(".no-scan").scroll_into_view_if_needed()
        editor.press(key)
        expect(editor.page.locator("#passage mark.active")).to_be_in_viewport()
        expect(kind).to_have_count(1)
        editor.press(key)
        expect(kind).to_have_count(0)


def test_words_typed_outside_a_field_are_no_shortcuts(open_editor, suggested, passages):
    editor = open_editor()
    editor.stop_clock()
    editor.type("is it a fever of the lungs, next?\n")
    expect(editor.page.locator("#message")).to_contain_text("typed")
    editor.page.clock.run_for(A_LOOK_MS)
    editor.page.keyboard.press("ArrowRight")
    editor.type("fever")
    expect(editor.page.locator("#message")).to_contain_text("typed")
    expect(editor.proposals).to_have_count(3)
    editor.page.keyboard.press("Escape")
    editor.type("also off")  # nothing tells its first letter from a key
    editor.page.clock.resume()
    editor.wait_until_saved()
    expect(editor.proposals).to_have_count(2)
    assert saved("text", "flag") == [("phthisis", "none")]
    assert list(Reading.objects.values_list("passage", "status")) == [(passages[0].pk, "in_progress")]


def test_e_is_about_the_term_just_accepted_and_never_about_one_left_behind(open_editor, passages):
    suggest(passages[0], {"cough": COUGH, "bronchitis": BRONCHITIS, "measles": MEASLES})
    editor, held = open_editor(), []
    dialog = editor.page.get_by_role("dialog", name="The same term, elsewhere")
    editor.page.route("**/repeats/*show*", lambda route: held.append(route))
    editor.press("Enter", "e", "Enter")
    editor.page.unroute("**/repeats/*show*")
    expect(dialog).to_contain_text("Link “cough”")
    editor.press("Escape")
    expect(editor.card("bronchitis")).to_be_focused()
    editor.press("j", "e")
    expect(editor.page.locator("#message")).to_contain_text("Accept this suggestion first")
    expect(dialog).to_be_hidden()
    editor.wait_until_saved()
    assert saved("text") == ["cough"]
