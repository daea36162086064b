import pytest
from playwright.sync_api import expect

from annotator.models import Reading

A_LOOK_MS = 1000


def ended():
    return list(Reading.objects.exclude(status="in_progress").order_by("pk").values_list("passage", flat=True))


def skip_by_touch(editor):
    """Wherever the buttons are, ready or not."""
    editor.page.locator("#footer summary").tap()
    editor.button("It is not medical").tap(force=True)


ENDINGS = {
    "f": lambda editor: editor.page.keyboard.press("f"),
    "ctrl-enter": lambda editor: editor.page.keyboard.press("Control+Enter"),
    "tap": lambda editor: editor.button("Finish and next").tap(force=True),
    "skip": skip_by_touch,
}


@pytest.mark.parametrize("first", ["f", "skip"])
def test_a_second_press_does_not_end_the_passage_that_has_only_just_opened(open_editor, passages, first):
    editor = open_editor(has_touch=True)
    editor.stop_clock()
    ENDINGS[first](editor)
    editor.wait_for_passage(passages[1])
    for end in ENDINGS.values():
        end(editor)
        expect(editor.page.locator("#message")).to_contain_text("only just opened")
    editor.page.clock.run_for(A_LOOK_MS)
    editor.wait_until_saved()
    assert ended() == [passages[0].pk]
    editor.page.keyboard.down("f")
    editor.wait_for_passage(passages[2])
    editor.page.clock.run_for(A_LOOK_MS)
    editor.page.keyboard.down("f")
    editor.wait_until_saved()
    assert ended() == [passages[0].pk, passages[1].pk]


def test_finishing_with_suggestions_unanswered_says_so_once(open_editor, suggested, passages):
    editor = open_editor()
    editor.press("j", "Enter")
    editor.wait_until_saved()
    editor.stop_clock()
    editor.type("ff")
    expect(editor.page.locator("#message")).to_contain_text("2 suggestions are unanswered")
    expect(editor.card("phthisis")).to_be_focused()
    assert ended() == []
    editor.page.clock.resume()
    editor.press("x", "f")
    editor.wait_for_passage(passages[1])
    assert ended() == [passages[0].pk]
