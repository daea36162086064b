"""What a released version left in a browser's storage. The records are written out, not made by today's scripts."""

import json
import uuid

from django.templatetags.static import static
from playwright.sync_api import expect

from annotator.models import Reading, Rejection
from tests.browser.annotating.editor import BRONCHITIS, CHANGES, MEASLES, TEXT, saved


def span_of(words):
    return {"start": TEXT.index(words), "end": TEXT.index(words) + len(words)}


def measles_state(**fields):
    return {
        **span_of("measles"),
        "text": "measles",
        "id": "00000000-0000-4000-8000-000000000001",
        "concept": MEASLES,
        "label": "measles",
        "flag": "none",
        "flag_source": "expert",
        "broader": False,
        "unsure": False,
        "typo": "",
        "comment": "",
        "origin": "manual",
        "suggestion": None,
        "removed": False,
        **fields,
    }


def stored_change(passage, release, kind, state, before):
    return {
        "url": passage.get_absolute_url(),
        "release": release.digest,
        "kind": kind,
        "passage": passage.pk,
        "state": state,
        "before": before,
        "id": str(uuid.uuid4()),
        "hold": 0,
    }


def outbox_entries(user, *changes):
    return {
        f"nosograph:{user.pseudonym}:outbox:{1_790_000_000_000 + order:015}:{change['id']}": json.dumps(change)
        for order, change in enumerate(changes)
    }


def plant(page, entries):
    """From an address with no scripts, since a page sends what is waiting as it is left."""
    address = page.url
    page.goto(static("icon.svg"))
    page.evaluate("(entries) => { Object.assign(localStorage, entries); }", entries)
    page.goto(address)


def test_waiting_changes_of_every_kind_are_saved(open_page, site, expert, suggested, passages):
    edited = measles_state(unsure=True, comment="twice?")
    rejection = {**span_of("bronchitis"), "concept": BRONCHITIS, "rejected": True}
    changes = [
        ("annotation", measles_state(), {"removed": True}),
        ("annotation", edited, {"unsure": False, "comment": ""}),
        ("rejection", rejection, {"rejected": False}),
        ("reading", {"status": "finished", "skip_reason": ""}, {"status": "in_progress", "skip_reason": ""}),
    ]
    page = open_page(expert, "/")
    plant(page, outbox_entries(expert, *(stored_change(passages[0], site, *change) for change in changes)))
    expect(page.locator("#saving")).to_have_text("All saved")
    assert saved("text", "concept", "unsure", "comment") == [("measles", MEASLES, True, "twice?")]
    assert Rejection.objects.current().get().text == "bronchitis"
    assert Reading.objects.finished().get().passage == passages[0]
    assert page.evaluate("localStorage.length") == 0


def test_a_refused_change_can_still_be_tried_again(open_editor, site, expert, passages):
    state = measles_state(broader=True, unsure=True)
    change = stored_change(passages[0], site, "annotation", state, {"removed": True})
    problem = {"outcome": "refused", "message": "Not now.", "wanted": {}, "change": change}
    editor = open_editor()
    plant(editor.page, {f"nosograph:{expert.pseudonym}:problem:{state['id']}": json.dumps(problem)})
    expect(editor.problem).to_contain_text("“measles” → measles · no flag · broader · unsure")
    editor.button("Try again").click()
    editor.wait_until_saved()
    assert saved("text", "broader", "unsure") == [("measles", True, True)]


def test_an_annotation_that_has_waited_since_before_a_mark_existed_takes_that_mark(open_editor, site, expert, passages):
    state = measles_state()
    del state["unsure"]
    change = stored_change(passages[0], site, "annotation", state, {"removed": True})
    editor = open_editor()
    editor.page.context.route(CHANGES, lambda route: route.abort())
    plant(editor.page, outbox_entries(expert, change))
    editor.open_card("measles")
    editor.press("u")
    editor.page.context.unroute(CHANGES)
    editor.wait_until_saved()
    assert saved("text", "unsure") == [("measles", True)]


def test_letter_keys_stay_off(open_editor):
    editor = open_editor()
    plant(editor.page, {"nosograph:letters-off": "yes"})
    editor.wait_until_ready()
    editor.button("Keys").click()
    expect(editor.page.get_by_label("Single letters are keys")).not_to_be_checked()
