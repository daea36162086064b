from playwright.sync_api import expect

from annotator.annotating import actions
from annotator.models import Annotation, Corpus, Membership, Passage, Reading
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import COUGH, saved
from tests.builders import annotate, make_passages, read

MENINGITIS = "DOID:9471"
WITHHELD = "are never listed"


def stored():
    rows = (
        Reading.objects.values("pk", "status", "updated_at"),
        Annotation.objects.values(),
        Membership.objects.values(),
    )
    return list(map(list, rows))


def test_doubtful_places_are_unticked_with_the_reason(open_editor, expert, corpus):
    texts = ["Of meningitis.", "No meningitis.", "Nor meningitis.", "A bacterial meningitis.", "Odd meningitis."]
    passages = make_passages(corpus, *texts, "The meningitis of May.", "Last, meningitis.")
    read(expert, passages[1])
    actions.reject(expert, passages[2], 4, 14, MENINGITIS)
    annotate(expert, passages[4], "Odd meningitis", COUGH)
    editor = open_editor(passages[0])
    editor.link("meningitis", MENINGITIS)
    editor.press("e")
    rows = editor.page.locator("#repeats li")
    reasons = ["You have finished", "You rejected", "longer name “bacterial meningitis”", "your annotation “Odd men"]
    expect(rows).to_contain_text([*reasons, "May", "Last"])
    assert [box.is_checked() for box in rows.get_by_role("checkbox").all()] == [False] * 4 + [True] * 2
    assert_accessible(editor.page)
    editor.press("Enter")
    editor.wait_until_saved()
    assert saved("passage", origin="repeat") == [passages[5].pk, passages[6].pk]
    editor.button("Also in 4 other places").click()
    expect(editor.button("None is ticked")).to_be_disabled()
    rows.first.get_by_role("checkbox").check()
    editor.button("Link the 1 ticked").click()
    editor.wait_until_saved()
    assert passages[1].pk in saved("passage", origin="repeat")


def test_the_list_reads_the_same_whether_or_not_a_place_is_withheld(open_editor, corpus):
    passages = make_passages(corpus, "A cough, and gout.", "More gout.")
    Corpus.objects.update(unassisted_share=0.5)
    Passage.objects.update(draw=0.1)
    Passage.objects.filter(pk=passages[0].pk).update(draw=0.9)
    editor, said = open_editor(passages[0]), set()
    for word in ("cough", "gout"):
        editor.link(word)
        editor.press("e")
        expect(editor.page.locator("#repeats").get_by_text("no other place")).to_be_visible()
        said.add(editor.page.locator("#repeats [data-part=outcome]").inner_text())
        editor.press("Escape")
    [sentence] = said
    assert WITHHELD in sentence


def test_undoing_it_leaves_no_trace_even_offline(open_editor, expert, passages):
    annotate(expert, passages[0], "cough", COUGH)
    Membership.objects.update(takes_passages=False)
    before = stored()
    editor = open_editor()
    editor.open_card("cough")
    editor.button("Also in 2 other places").click()
    editor.button("Link all 2").click()
    editor.wait_until_saved()
    assert Reading.objects.count() == 3
    editor.page.context.set_offline(True)
    editor.press("Control+z", "Control+Shift+z", "Control+z")
    editor.page.context.set_offline(False)
    editor.wait_until_saved()
    assert stored() == before
    editor.press("Control+Shift+z")
    editor.wait_until_saved()
    assert saved("text", origin="repeat") == ["cough", "Cough"]


def test_a_count_that_arrives_late_does_not_replace_a_newer_one(open_editor, corpus):
    editor = open_editor(make_passages(corpus, "A cough.", "The cough went.", "No cough.", "Then cough.")[0])
    page = editor.page
    editor.link("cough")
    editor.button("Also in 3 other places").click()
    link = page.get_by_role("dialog").get_by_role("button", name="Link", exact=True).first
    expect(link).to_be_visible()
    held = []
    page.route("**/repeats/*", lambda route: held.append((route, route.fetch())), times=1)
    link.click()
    while not held:
        page.wait_for_timeout(20)
    with page.expect_request_finished(lambda request: "/repeats/" in request.url):
        editor.button("Link the other 2").click()
    ((route, answer),) = held
    assert answer.json()["count"] == 2
    with page.expect_request_finished(lambda request: "/repeats/" in request.url):
        route.fulfill(response=answer)
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
    assert not editor.button("Also in 2 other places").is_visible()
