import errno

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.models import Annotation, Membership, Reading, Revision
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import CHANGES, COUGH, MEASLES, Editor, saved
from tests.builders import PASSWORD, annotate, change


def block_saving(editor):
    """Pages still load, but no change gets through."""
    editor.page.context.route(CHANGES, lambda route: route.abort())


def second_tab(editor, path=None):
    page = editor.page.context.new_page()
    page.goto(path or editor.page.url)
    return page


def sign_in(page, user):
    page.get_by_label("User name").fill(user.username)
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_changes_made_offline_wait_and_are_sent_once_in_order(open_editor, suggested, passages):
    editor = open_editor()
    editor.page.context.set_offline(True)
    editor.press("Enter", "k", "h", "o")
    editor.link("measles", "doid:8622")
    editor.finish()
    expect(editor.status).to_have_text("5 changes waiting")
    expect(editor.page.locator("#saving-error")).to_contain_text("kept in this browser")
    expect(editor.page.locator("#message")).to_contain_text("once this one is saved")
    assert_accessible(editor.page)
    assert not Annotation.objects.exists()
    editor.page.context.set_offline(False)
    editor.wait_for_passage(passages[1])
    history = [(r.state["text"], r.state["flag"]) for r in Revision.objects.order_by("pk")]
    assert history == [("phthisis", "none"), ("phthisis", "historical"), ("phthisis", "obsolete"), ("measles", "none")]
    assert saved("label", concept=MEASLES) == ["measles"]


def test_a_full_disk_is_named_and_the_change_waits_until_there_is_room(open_editor, suggested, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    editor = open_editor()
    with monkeypatch.context() as full_disk:
        full_disk.setattr("annotator.annotating.actions.save_annotation", refuse)
        editor.press("Enter")
        expect(editor.page.locator("#saving-error")).to_contain_text("is full; free some space")
    editor.wait_until_saved()
    assert saved("text") == ["phthisis"]


def test_a_change_whose_answer_was_lost_is_not_applied_twice(open_editor, suggested):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    editor = open_editor()
    editor.page.route(CHANGES, lose_the_answer)
    editor.press("Enter", "k", "h")
    expect(editor.status).to_have_text("2 changes waiting")
    editor.page.unroute_all(behavior="wait")
    editor.wait_until_saved()
    assert [revision.state["flag"] for revision in Revision.objects.all()] == ["none", "historical"]


def test_a_half_typed_comment_outlives_a_closed_tab_and_is_sent_from_any_page(open_editor):
    editor = open_editor()
    editor.link("measles")
    editor.wait_until_saved()
    editor.page.context.set_offline(True)
    editor.press("m")
    editor.type("Perhaps Germ")
    editor.page.close()
    assert saved("comment") == [""]
    editor.page.context.set_offline(False)
    expect(second_tab(editor, "/").locator("#saving")).to_have_text("All saved")
    assert saved("comment") == ["Perhaps Germ"]


def test_waiting_changes_are_drawn_after_a_reload(open_editor):
    editor = open_editor()
    block_saving(editor)
    editor.link("measles")
    editor.press("m")
    editor.type("half a thou")
    editor.page.reload()
    expect(editor.card("measles")).to_contain_text("half a thou")
    expect(editor.status).to_contain_text("waiting")


def test_after_the_sign_in_expires_changes_go_only_under_the_same_account(open_editor, suggested, expert, teammate):
    editor = open_editor()
    Session.objects.all().delete()
    editor.press("Enter")
    banner = editor.page.locator("#saving-error")
    expect(banner).to_contain_text("Your sign-in has expired")
    other = second_tab(editor, "/sign-in/")
    sign_in(other, teammate)
    expect(banner).to_contain_text("Another account has signed in")
    other.goto(editor.page.url)
    Editor(other).wait_until_saved()
    expect(Editor(other).annotations).to_have_count(0)
    assert not Annotation.objects.exists()
    with editor.page.expect_navigation():
        banner.get_by_role("link", name="Sign in again").click()
    sign_in(editor.page, expert)
    editor.wait_until_ready()
    editor.wait_until_saved()
    assert saved("user", "text") == [(expert.pk, "phthisis")]


def test_two_tabs_keep_up_with_each_other(open_editor):
    one = open_editor()
    two = Editor(second_tab(one))
    one.link("measles")
    two.open_card("measles")
    two.press("h")
    expect(one.page.get_by_label("Historical")).to_be_checked()
    one.wait_until_saved()
    assert Revision.objects.count() == 2


def test_two_devices_merge_different_fields_and_ask_about_the_same_one(open_editor, expert, passages):
    made = annotate(expert, passages[0], "cough", COUGH)
    editor = open_editor()
    editor.open_card("cough")
    editor.page.route("**/work/*", lambda route: route.abort())  # so that it hears nothing of the other device
    made = change(made, comment="from the tablet")
    editor.press("h")
    editor.wait_until_saved()
    assert saved("flag", "comment") == [("historical", "from the tablet")]
    editor.page.get_by_label("Comment").fill("from the laptop")
    expect(editor.problem).to_contain_text("from the tablet")
    expect(editor.status).to_have_text("1 change not saved")
    assert saved("comment") == ["from the tablet"]
    editor.page.unroute("**/work/*")
    editor.page.reload()
    expect(editor.problem).to_contain_text("from the laptop")
    assert_accessible(editor.page)
    editor.button("Use my change").click()
    editor.wait_until_saved()
    expect(editor.card("cough")).to_contain_text("from the laptop")
    assert saved("flag", "comment") == [("historical", "from the laptop")]


def test_back_shows_what_is_saved_now(open_editor, passages):
    editor = open_editor()
    editor.link("measles")
    editor.press("f")
    editor.wait_for_passage(passages[1])
    change(Annotation.objects.get(), comment="meanwhile")
    editor.page.go_back()
    expect(editor.card("measles")).to_contain_text("meanwhile")
    expect(editor.page.locator("#footer .status")).to_have_text("Finished")
    editor.open_card("measles")
    editor.press("u")
    editor.wait_until_saved()
    assert saved("unsure", "comment") == [(True, "meanwhile")]
    assert Reading.objects.finished().count() == 1


def test_a_refused_change_is_shown_and_kept_until_it_can_be_saved(open_editor, suggested, passages):
    editor = open_editor()
    Membership.objects.update(is_active=False)
    editor.press("Enter")
    expect(editor.problem).to_contain_text("no longer open to you")
    expect(editor.problem).to_contain_text("“phthisis” → pulmonary tuberculosis")
    Membership.objects.update(is_active=True)
    editor.finish()
    expect(editor.page.locator("#message")).to_contain_text("First decide")
    editor.button("Try again").click()
    editor.wait_until_saved()
    assert saved("text") == ["phthisis"]


def test_with_full_storage_the_page_warns_and_still_saves(open_editor, suggested):
    editor = open_editor()
    editor.page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('full'); }; }")
    editor.page.context.set_offline(True)
    editor.press("Enter")
    expect(editor.page.locator("#saving-error")).to_contain_text("keep this tab open")
    editor.page.context.set_offline(False)
    editor.wait_until_saved()
    assert saved("text") == ["phthisis"]
