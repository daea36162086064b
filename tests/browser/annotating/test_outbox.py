import errno

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.models import Annotation, Membership, Reading, Revision
from tests.browser.annotating.desk import COUGH, MEASLES, Desk, saved
from tests.browser.checks import assert_accessible
from tests.builders import PASSWORD, annotate, change

CHANGES = "**/changes/"


def cut_off(desk):
    """Pages still load, but no change gets through."""
    desk.page.context.route(CHANGES, lambda route: route.abort())


def second_tab(desk, path=None):
    page = desk.page.context.new_page()
    page.goto(path or desk.page.url)
    return page


def sign_in(page, user):
    page.get_by_label("User name").fill(user.username)
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_changes_made_offline_wait_and_are_sent_once_in_order(sit, suggested, passages):
    desk = sit()
    desk.page.context.set_offline(True)
    desk.press("Enter", "k", "h", "o")
    desk.link("measles", "doid:8622")
    desk.press("f")
    expect(desk.status).to_have_text("5 changes waiting")
    expect(desk.page.locator("#saving-trouble")).to_contain_text("kept in this browser")
    expect(desk.page.locator("#news")).to_contain_text("once this one is saved")
    assert_accessible(desk.page)
    assert not Annotation.objects.exists()
    desk.page.context.set_offline(False)
    desk.at(passages[1])
    history = [(r.state["text"], r.state["flag"]) for r in Revision.objects.order_by("pk")]
    assert history == [("phthisis", "none"), ("phthisis", "historical"), ("phthisis", "obsolete"), ("measles", "none")]
    assert saved("label", concept=MEASLES) == ["measles"]


def test_a_full_disk_is_named_and_the_change_waits_until_there_is_room(sit, suggested, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    desk = sit()
    with monkeypatch.context() as full_disk:
        full_disk.setattr("annotator.annotating.actions.save_annotation", refuse)
        desk.press("Enter")
        expect(desk.page.locator("#saving-trouble")).to_contain_text("is full; free some space")
    desk.settle()
    assert saved("text") == ["phthisis"]


def test_a_change_whose_answer_was_lost_is_not_applied_twice(sit, suggested):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    desk = sit()
    desk.page.route(CHANGES, lose_the_answer)
    desk.press("Enter", "k", "h")
    expect(desk.status).to_have_text("2 changes waiting")
    desk.page.unroute_all(behavior="wait")
    desk.settle()
    assert [revision.state["flag"] for revision in Revision.objects.all()] == ["none", "historical"]


def test_a_half_typed_comment_outlives_a_closed_tab_and_is_sent_from_any_page(sit):
    desk = sit()
    desk.link("measles")
    desk.settle()
    desk.page.context.set_offline(True)
    desk.press("m")
    desk.type("Perhaps Germ")
    desk.page.close()
    assert saved("comment") == [""]
    desk.page.context.set_offline(False)
    expect(second_tab(desk, "/").locator("#saving")).to_have_text("All saved")
    assert saved("comment") == ["Perhaps Germ"]


def test_waiting_changes_are_drawn_after_a_reload(sit):
    desk = sit()
    cut_off(desk)
    desk.link("measles")
    desk.press("m")
    desk.type("half a thou")
    desk.page.reload()
    expect(desk.card("measles")).to_contain_text("half a thou")
    expect(desk.status).to_contain_text("waiting")


def test_after_the_sign_in_expires_changes_go_only_under_the_same_account(sit, suggested, expert, teammate):
    desk = sit()
    Session.objects.all().delete()
    desk.press("Enter")
    trouble = desk.page.locator("#saving-trouble")
    expect(trouble).to_contain_text("Your sign-in has expired")
    other = second_tab(desk, "/sign-in/")
    sign_in(other, teammate)
    expect(trouble).to_contain_text("Another account has signed in")
    other.goto(desk.page.url)
    Desk(other).settle()
    expect(Desk(other).annotations).to_have_count(0)
    assert not Annotation.objects.exists()
    with desk.page.expect_navigation():
        trouble.get_by_role("link", name="Sign in again").click()
    sign_in(desk.page, expert)
    desk.ready()
    desk.settle()
    assert saved("user", "text") == [(expert.pk, "phthisis")]


def test_two_tabs_keep_up_with_each_other(sit):
    one = sit()
    two = Desk(second_tab(one))
    one.link("measles")
    two.open_card("measles")
    two.press("h")
    expect(one.page.get_by_label("Historical")).to_be_checked()
    one.settle()
    assert Revision.objects.count() == 2


def test_two_devices_merge_different_fields_and_ask_about_the_same_one(sit, expert, passages):
    made = annotate(expert, passages[0], "cough", COUGH)
    desk = sit()
    desk.open_card("cough")
    desk.page.route("**/work/*", lambda route: route.abort())  # so that it hears nothing of the other device
    made = change(made, comment="from the tablet")
    desk.press("h")
    desk.settle()
    assert saved("flag", "comment") == [("historical", "from the tablet")]
    desk.page.get_by_label("Comment").fill("from the laptop")
    expect(desk.problem).to_contain_text("from the tablet")
    expect(desk.status).to_have_text("1 change not saved")
    assert saved("comment") == ["from the tablet"]
    desk.page.unroute("**/work/*")
    desk.page.reload()
    expect(desk.problem).to_contain_text("from the laptop")
    assert_accessible(desk.page)
    desk.button("Use my change").click()
    desk.settle()
    expect(desk.card("cough")).to_contain_text("from the laptop")
    assert saved("flag", "comment") == [("historical", "from the laptop")]


def test_back_shows_what_is_saved_now(sit, passages):
    desk = sit()
    desk.link("measles")
    desk.press("f")
    desk.at(passages[1])
    change(Annotation.objects.get(), comment="meanwhile")
    desk.page.go_back()
    expect(desk.card("measles")).to_contain_text("meanwhile")
    expect(desk.page.locator("#footer .status")).to_have_text("Finished")
    desk.open_card("measles")
    desk.press("u")
    desk.settle()
    assert saved("unsure", "comment") == [(True, "meanwhile")]
    assert Reading.objects.finished().count() == 1


def test_a_refused_change_is_shown_and_kept_until_it_can_be_saved(sit, suggested, passages):
    desk = sit()
    Membership.objects.update(is_active=False)
    desk.press("Enter")
    expect(desk.problem).to_contain_text("no longer open to you")
    expect(desk.problem).to_contain_text("“phthisis” → pulmonary tuberculosis")
    Membership.objects.update(is_active=True)
    desk.press("f")
    expect(desk.page.locator("#news")).to_contain_text("First decide")
    desk.button("Try again").click()
    desk.settle()
    assert saved("text") == ["phthisis"]


def test_with_full_storage_the_page_warns_and_still_saves(sit, suggested):
    desk = sit()
    desk.page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('full'); }; }")
    desk.page.context.set_offline(True)
    desk.press("Enter")
    expect(desk.page.locator("#saving-trouble")).to_contain_text("keep this tab open")
    desk.page.context.set_offline(False)
    desk.settle()
    assert saved("text") == ["phthisis"]
