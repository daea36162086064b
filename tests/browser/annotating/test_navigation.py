from playwright.sync_api import expect

from annotator.models import Annotation, Reading, Rejection
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import saved
from tests.builders import make_passages


def test_a_passage_is_annotated_and_finished_by_keyboard_alone(open_editor, passages):
    editor = open_editor()
    editor.press(*["ArrowRight"] * 5, "Enter", "Enter")
    expect(editor.card("phthisis")).to_be_focused()
    editor.press("o", "u", "m")
    editor.type("of the lungs, x?")
    editor.press("Escape", *["ArrowRight"] * 6, "Shift+ArrowRight", "Enter")
    expect(editor.page.locator("#picker-query")).to_have_value("chronic bronchitis")
    expect(editor.results.nth(1)).to_be_visible()
    second = editor.results.nth(1).locator("small").text_content()
    editor.press("ArrowDown", "Enter", "t")
    editor.type("as printed")
    editor.press("Enter", "f")
    editor.wait_for_passage(passages[1])
    assert saved("text", "flag", "unsure", "comment", start=19) == [("phthisis", "obsolete", True, "of the lungs, x?")]
    assert saved("text", "concept", typo="as printed") == [("chronic bronchitis", second)]
    assert Reading.objects.finished().get().passage == passages[0]
    expect(editor.page.locator("#footer")).to_contain_text("You have finished 1")


def test_up_and_down_move_through_the_text_by_lines(open_editor, corpus):
    editor = open_editor(make_passages(corpus, "one two\nsix ten\nold men")[0])
    editor.press("ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowDown", "Shift+ArrowUp")
    assert editor.page.locator("mark.chosen").text_content() == "ten\nold men"


def test_the_keys_are_listed_and_letters_can_be_turned_off(open_editor, suggested):
    editor = open_editor()
    editor.press("?")
    expect(editor.page.get_by_role("dialog", name="Keys")).to_contain_text("Finish and next")
    assert_accessible(editor.page)
    editor.page.get_by_label("Single letters are keys").uncheck()
    editor.press("Escape", "x", "Enter")
    editor.wait_until_saved()
    assert saved("text") == ["phthisis"]


def test_undo_and_redo_cover_every_action(open_editor, suggested):
    def state():
        editor.wait_until_saved()
        fields = saved("text", "concept", "flag", "flag_source", "unsure", "comment")
        return fields, sorted(Rejection.objects.current().values_list("text", flat=True))

    def comment():
        editor.press("m")
        editor.type("two words")
        editor.press("Escape")

    def relink():
        editor.press("c")
        editor.type("DOID:4")
        editor.press("Enter")
        expect(editor.picker).to_be_hidden()

    editor = open_editor()
    states = [state()]
    for action in ("Enter", "x", lambda: editor.link("measles"), "h", "u", comment, "Shift+ArrowRight", relink, "x"):
        action() if callable(action) else editor.press(action)
        states.append(state())
        assert states[-1] != states[-2]
    for earlier in reversed(states[:-1]):
        editor.press("Control+z")
        assert state() == earlier
    expect(editor.button("Undo")).to_be_disabled()
    for later in states[1:]:
        editor.press("Control+Shift+z")
        assert state() == later
    assert Annotation.objects.count() == 2


def test_finishing_and_skipping_are_undone_from_the_next_passage(open_editor, passages):
    editor = open_editor()
    editor.page.locator("#footer").get_by_text("Skip", exact=True).click()
    editor.button("It is unreadable").click()
    editor.wait_for_passage(passages[1])
    assert Reading.objects.get(passage=passages[0]).skip_reason == "unreadable"
    editor.button("Finish and next").dblclick()
    editor.wait_for_passage(passages[2])
    for passage, undone in ((passages[1], "finish passage 2"), (passages[0], "skip passage 1")):
        editor.press("Control+z")
        editor.wait_for_passage(passage)
        expect(editor.page.locator("#message")).to_have_text(f"Undone: {undone}.")
    editor.wait_until_saved()
    assert set(Reading.objects.values_list("status", flat=True)) == {"in_progress"}


def test_previous_next_number_file_and_the_end_of_the_queue(open_editor, corpus, passages):
    long_one = "It began in spring. " + "The weeks went by. " * 20
    others = make_passages(corpus, long_one, "A last word.", name="lancet_1901.txt")
    editor = open_editor()
    editor.press("n")
    editor.wait_for_passage(passages[1])
    expect(editor.page.get_by_role("heading", level=1)).to_have_text("document_1.txt, line 2")
    expect(editor.page.locator(".neighbour")).to_have_text([passages[0].text, passages[2].text])
    editor.press("p")
    editor.wait_for_passage(passages[0])
    editor.press("d")
    editor.type("lancet")
    expect(editor.page.locator("#file-list a")).to_have_text(["lancet_1901.txt"])
    assert_accessible(editor.page)
    editor.press("Enter")
    editor.wait_for_passage(others[0])
    editor.press("g", "5", "Enter")
    editor.wait_for_passage(others[1])
    expect(editor.page.get_by_text("It began in spring.")).to_be_hidden()
    editor.page.get_by_label("All of the paragraph before").click()
    expect(editor.page.get_by_text("It began in spring.")).to_be_visible()
    corpus.passages.exclude(pk=others[1].pk).update(is_excluded=True)
    editor.button("Finish and next").click()
    expect(editor.page.get_by_role("heading", name="Thank you")).to_be_visible()
    assert_accessible(editor.page)
