from playwright.sync_api import expect

from annotator.models import Annotation, Reading, Rejection
from tests.browser.annotating.desk import saved
from tests.browser.checks import assert_accessible
from tests.builders import make_passages


def test_a_passage_is_annotated_and_finished_by_keyboard_alone(sit, passages):
    desk = sit()
    desk.press(*["ArrowRight"] * 5, "Enter", "Enter")
    expect(desk.card("phthisis")).to_be_focused()
    desk.press("o", "u", "m")
    desk.type("of the lungs, x?")
    desk.press("Escape", *["ArrowRight"] * 6, "Shift+ArrowRight", "Enter")
    expect(desk.page.locator("#picker-query")).to_have_value("chronic bronchitis")
    expect(desk.results.nth(1)).to_be_visible()
    second = desk.results.nth(1).locator("small").text_content()
    desk.press("ArrowDown", "Enter", "t")
    desk.type("as printed")
    desk.press("Enter", "f")
    desk.at(passages[1])
    assert saved("text", "flag", "unsure", "comment", start=19) == [("phthisis", "obsolete", True, "of the lungs, x?")]
    assert saved("text", "concept", typo="as printed") == [("chronic bronchitis", second)]
    assert Reading.objects.finished().get().passage == passages[0]
    expect(desk.page.locator("#footer")).to_contain_text("You have finished 1")


def test_up_and_down_move_through_the_text_by_lines(sit, corpus):
    desk = sit(make_passages(corpus, "one two\nsix ten\nold men")[0])
    desk.press("ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowDown", "Shift+ArrowUp")
    assert desk.page.locator("mark.chosen").text_content() == "ten\nold men"


def test_the_keys_are_listed_and_letters_can_be_turned_off(sit, suggested):
    desk = sit()
    desk.press("?")
    expect(desk.page.get_by_role("dialog", name="Keys")).to_contain_text("Finish and next")
    assert_accessible(desk.page)
    desk.page.get_by_label("Single letters are keys").uncheck()
    desk.press("Escape", "x", "Enter")
    desk.settle()
    assert saved("text") == ["phthisis"]


def test_undo_and_redo_cover_every_action(sit, suggested):
    def state():
        desk.settle()
        fields = saved("text", "concept", "flag", "flag_source", "unsure", "comment")
        return fields, sorted(Rejection.objects.current().values_list("text", flat=True))

    def comment():
        desk.press("m")
        desk.type("two words")
        desk.press("Escape")

    def relink():
        desk.press("c")
        desk.type("DOID:4")
        desk.press("Enter")
        expect(desk.picker).to_be_hidden()

    desk = sit()
    states = [state()]
    for action in ("Enter", "x", lambda: desk.link("measles"), "h", "u", comment, "Shift+ArrowRight", relink, "x"):
        action() if callable(action) else desk.press(action)
        states.append(state())
        assert states[-1] != states[-2]
    for earlier in reversed(states[:-1]):
        desk.press("Control+z")
        assert state() == earlier
    expect(desk.button("Undo")).to_be_disabled()
    for later in states[1:]:
        desk.press("Control+Shift+z")
        assert state() == later
    assert Annotation.objects.count() == 2


def test_finishing_and_skipping_are_undone_from_the_next_passage(sit, passages):
    desk = sit()
    desk.page.locator("#footer").get_by_text("Skip", exact=True).click()
    desk.button("It is unreadable").click()
    desk.at(passages[1])
    assert Reading.objects.get(passage=passages[0]).skip_reason == "unreadable"
    desk.button("Finish and next").dblclick()
    desk.at(passages[2])
    for passage, undone in ((passages[1], "finish passage 2"), (passages[0], "skip passage 1")):
        desk.press("Control+z")
        desk.at(passage)
        expect(desk.page.locator("#news")).to_have_text(f"Undone: {undone}.")
    desk.settle()
    assert set(Reading.objects.values_list("status", flat=True)) == {"in_progress"}


def test_previous_next_number_file_and_the_end_of_the_queue(sit, corpus, passages):
    long_one = "It began in spring. " + "The weeks went by. " * 20
    others = make_passages(corpus, long_one, "A last word.", name="lancet_1901.txt")
    desk = sit()
    desk.press("n")
    desk.at(passages[1])
    expect(desk.page.get_by_role("heading", level=1)).to_have_text("document_1.txt, line 2")
    expect(desk.page.locator(".neighbour")).to_have_text([passages[0].text, passages[2].text])
    desk.press("p")
    desk.at(passages[0])
    desk.press("d")
    desk.type("lancet")
    expect(desk.page.locator("#file-list a")).to_have_text(["lancet_1901.txt"])
    assert_accessible(desk.page)
    desk.press("Enter")
    desk.at(others[0])
    desk.press("g", "5", "Enter")
    desk.at(others[1])
    expect(desk.page.get_by_text("It began in spring.")).to_be_hidden()
    desk.page.get_by_label("All of the paragraph before").click()
    expect(desk.page.get_by_text("It began in spring.")).to_be_visible()
    corpus.passages.update(is_excluded=True)
    desk.button("Finish and next").click()
    expect(desk.page.get_by_role("heading", name="Thank you")).to_be_visible()
    assert_accessible(desk.page)
