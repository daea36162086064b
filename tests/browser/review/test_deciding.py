from datetime import datetime, timedelta

from playwright.sync_api import expect

from annotator.checking import index
from annotator.corpora.scans.files import keep_scan
from annotator.models import DroppedCandidate, Reading, ReviewedLine
from tests.browser.accessibility import assert_accessible
from tests.browser.layout import sideways_scrolling
from tests.browser.review.reviewer import COUGH, GOUT, MEASLES, TUBERCULOSIS, decided, suggest_name
from tests.builders import make_passages, suggest
from tests.pdfs import column, make_pdf, prose
from tests.reviewing import checked, decide_name, line


def test_one_key_decides_each_name_until_the_list_ends(open_names, passages):
    reviewer = open_names()
    reviewer.sees("consumption", lines=4)
    expect(reviewer.header).to_contain_text("4 places · the linker is 60% sure")
    expect(reviewer.page.locator("#concept")).to_contain_text("Parent")
    assert len({mark.bounding_box()["x"] for mark in reviewer.page.locator(".in-span").all()}) == 1
    assert_accessible(reviewer.page)
    reviewer.press("Enter")
    reviewer.sees("measles")
    reviewer.press("s")
    reviewer.sees("cough")
    reviewer.press("p")
    reviewer.sees("measles")
    reviewer.press("s", "x")
    expect(reviewer.no_name).to_contain_text("only those that you skipped are left")
    reviewer.click("Go through the 1 skipped name")
    reviewer.sees("measles")
    assert not sideways_scrolling(reviewer.page)
    reviewer.press("c")
    reviewer.choose("gout")
    expect(reviewer.no_name).to_contain_text("No name is left to decide")
    expect(reviewer.page.locator("#progress")).to_have_text("100% of suggestions checked · 3 of 3 names decided")
    assert decided("text", "verdict", "concept") == [
        ("consumption", "link", TUBERCULOSIS),
        ("cough", "none", ""),
        ("measles", "link", GOUT),
    ]


def test_a_held_key_a_double_press_or_stray_typing_decides_no_unseen_name(open_names, passages):
    reviewer = open_names()
    page = reviewer.page
    reviewer.sees("consumption")
    reviewer.look()
    page.clock.install(time=datetime.now())
    page.clock.pause_at(datetime.now() + timedelta(minutes=1))
    page.keyboard.press("Enter")
    reviewer.sees("measles")
    page.keyboard.down("Enter")
    expect(page.locator("#message.warning")).to_contain_text("that press decided nothing")
    page.clock.run_for(2000)
    page.keyboard.down("Enter")  # held
    page.keyboard.up("Enter")
    page.keyboard.type("tax")
    page.clock.resume()
    reviewer.press("?")
    page.get_by_label("Single letters are keys").uncheck()
    reviewer.press("Escape", "x", "a")
    reviewer.sees("measles")
    reviewer.wait_until_saved()
    assert decided("text") == ["consumption"]


def test_a_flag_is_for_one_printed_form(open_names, corpus):
    suggest_name(corpus, "anæmia", COUGH, ["Of anæmia."])
    suggest_name(corpus, "anaemia", COUGH, ["Of anaemia.", "In anaemia."])
    reviewer = open_names()
    reviewer.sees("anaemia", lines=3)
    reviewer.press("2", "Shift+H", "Shift+B")
    expect(reviewer.header).to_contain_text("some forms historical")
    reviewer.press("Enter")
    reviewer.wait_until_saved()
    assert decided("flags", "broader") == [({"anæmia": "historical"}, True)]


def test_one_key_decides_with_a_flag_on_every_form_or_as_broader(open_names, corpus):
    spellings = [suggest_name(corpus, word, COUGH, [f"Of {word}."], confidence=0.5)[0] for word in ("cough", "coughs")]
    suggest_name(corpus, "measles", MEASLES, ["Of measles."], confidence=0.6, flag="obsolete")
    suggest_name(corpus, "gout", GOUT, ["Of gout."])
    reviewer = open_names()
    reviewer.sees("cough", lines=len(spellings))
    reviewer.press("h")
    reviewer.sees("measles")
    reviewer.press("o")
    reviewer.sees("gout")
    reviewer.click("Broader")
    expect(reviewer.no_name).to_contain_text("No name is left")
    assert decided("flags", "broader") == [({"": "historical"}, None), ({}, None), ({}, True)]
    reviewer.press("x")
    expect(reviewer.page.locator("#message.warning")).to_contain_text("decided nothing")


def test_changes_before_a_decision_outlast_a_skip_and_a_reload(open_names, passages):
    reviewer = open_names()
    reviewer.sees("consumption")
    reviewer.press("j", "Space", "Space", "Shift+H", "Shift+H", "Shift+B", "Shift+B")
    expect(reviewer.header.get_by_text("decide to save it")).to_be_hidden()
    reviewer.line("milk").get_by_role("checkbox").uncheck()
    reviewer.press("Shift+O", "s")
    expect(reviewer.page.locator("#message.warning")).to_contain_text("not saved until you decide it")
    reviewer.sees("measles")
    reviewer.page.reload()
    reviewer.sees("measles")
    reviewer.press("s")
    reviewer.sees("consumption")
    expect(reviewer.header.get_by_text("decide to save it")).to_be_visible()
    reviewer.press("Enter")
    reviewer.wait_until_saved()
    assert decided("flags") == [{"": "obsolete"}]
    assert checked(passages[1]) == []
    reviewer.page.reload()
    reviewer.sees("cough")
    assert not reviewer.page.evaluate("Object.keys(sessionStorage).some((key) => key.includes('review-edits'))")


def test_two_reviewers_at_once_are_given_different_names(open_names, corpus, lead, passages):
    suggest_name(corpus, "gout", GOUT, ["Of gout."], confidence=0.98)
    suggest_name(corpus, "podagra", GOUT, ["Of podagra."], confidence=0.99)
    first = open_names()
    first.sees("consumption")
    first.wait_until_fetched(4)
    second = open_names(user=lead)
    second.sees("podagra")
    second.press("Enter")
    second.sees("consumption")  # nothing else is left


def test_unticked_lines_are_exceptions_and_outlast_a_second_decision(open_names, passages):
    reviewer = open_names()
    reviewer.line("milk").get_by_role("checkbox").uncheck()
    expect(reviewer.line("milk")).to_contain_text("this line loses its link")
    reviewer.line("beer").get_by_role("checkbox").focus()
    reviewer.press("Space", "i")
    reviewer.choose("gout")
    expect(reviewer.line("beer")).to_contain_text("linked to “gout” instead")
    reviewer.press("Enter")
    reviewer.sees("measles")
    reviewer.wait_until_saved()
    assert [[link[1:] for link in checked(passage)] for passage in passages[:3]] == [
        [(TUBERCULOSIS, "seen")],
        [],
        [(GOUT, "seen")],
    ]
    reviewer.press("p")
    expect(reviewer.header).to_contain_text("You, ")
    expect(reviewer.line("milk").get_by_role("checkbox")).not_to_be_checked()
    reviewer.press("x")
    reviewer.sees("measles")
    reviewer.wait_until_saved()
    assert [len(checked(passage)) for passage in passages] == [0, 0, 1, 0]
    reviewer.press("p")
    expect(reviewer.header.get_by_role("heading")).to_have_text("consumption is not a disease", use_inner_text=True)


def test_only_lines_that_were_on_the_screen_count_as_seen(open_names, corpus):
    suggest_name(corpus, "cough", COUGH, [f"Case {number} had a cough." for number in range(40)])
    reviewer = open_names(viewport={"width": 1366, "height": 520})
    reviewer.sees("cough", lines=15)
    foot = reviewer.page.locator("#footer").bounding_box()["y"]
    boxes = [each.bounding_box() for each in reviewer.page.locator(".line-text").all()]
    in_view = sum(box["y"] + box["height"] <= foot + 1 for box in boxes)
    reviewer.press("Enter")
    reviewer.wait_until_saved()
    assert 0 < ReviewedLine.objects.count() == in_view < 15
    reviewer.press("p", "m")
    reviewer.sees("cough", lines=30)


def test_a_name_is_split_by_its_neighbours_and_a_span_takes_one_in(open_names, passages):
    reviewer = open_names()
    reviewer.line("milk").get_by_text("of", exact=True).click()
    reviewer.sees("consumption", lines=2)
    expect(reviewer.header).to_contain_text("before “of”")
    reviewer.press("x")
    expect(reviewer.header).to_contain_text("2 places left")
    reviewer.line("galloping").get_by_role("checkbox").focus()
    reviewer.press("Alt+Shift+ArrowLeft")
    expect(reviewer.page.locator(".in-span")).to_have_text(["galloping", " ", "consumption"])
    reviewer.press("c")
    expect(reviewer.picker.get_by_role("combobox", name="Search concepts")).to_have_value("galloping consumption")
    reviewer.choose("gout")
    expect(reviewer.header).to_contain_text("1 place left")
    reviewer.click("Right in the rest")
    reviewer.sees("measles")
    reviewer.wait_until_saved()
    assert [checked(passage) for passage in passages] == [
        [("consumption", TUBERCULOSIS, "seen")],
        [],
        [],
        [("galloping consumption", GOUT, "seen")],
    ]


def test_a_span_is_made_shorter_and_an_offered_part_can_be_left_again(open_names, corpus):
    (passage,) = suggest_name(corpus, "🙂 bad cough", COUGH, ["A 🙂 bad cough today."])
    reviewer = open_names()
    reviewer.click("… today")
    expect(reviewer.header).to_contain_text("before “today”")
    reviewer.press("j", "Space", "Escape")
    expect(reviewer.header).not_to_contain_text("today", use_inner_text=True)
    expect(reviewer.lines.get_by_role("checkbox")).not_to_be_checked()
    reviewer.press("j", "Space", "Alt+Shift+ArrowRight", "Shift+ArrowLeft")
    expect(reviewer.page.locator("#message")).to_contain_text("at least one word")
    expect(reviewer.page.locator(".in-span")).to_have_text(["cough"])
    reviewer.press("Enter")
    reviewer.wait_until_saved()
    assert checked(passage) == [("cough", COUGH, "seen")]


def test_a_missed_name_is_added_from_the_address_or_the_box(open_names, corpus, passages):
    (passage,) = make_passages(corpus, "The King's Evil was touched for.")
    reviewer = open_names({"add": "king's evil"})
    reviewer.sees("king's evil", lines=1)
    expect(reviewer.header).to_contain_text("The linker does not link these words")
    reviewer.press("Enter")
    reviewer.choose("gout")
    reviewer.sees("consumption")
    reviewer.wait_until_saved()
    assert checked(passage) == [("King's Evil", GOUT, "seen")]
    reviewer.press("/")
    reviewer.page.keyboard.type("measles\n")
    expect(reviewer.header).to_contain_text("found nowhere that is still unlinked")
    reviewer.click("“measles” → measles")
    reviewer.sees("measles", lines=2)
    reviewer.press("/")
    reviewer.page.keyboard.type("the\n")
    expect(reviewer.no_name).to_contain_text("only everyday words")
    reviewer.press("Escape")
    reviewer.sees("measles", lines=2)


def test_a_dropped_candidate_says_that_it_will_be_linked(open_names, corpus):
    (passage,) = make_passages(corpus, "Of morbilli.")
    span = {"start": 3, "end": 11, "text": "morbilli", "concept": MEASLES, "label": "measles", "confidence": 0.3}
    DroppedCandidate.objects.create(run=suggest(passage, {}), passage=passage, **span)
    reviewer = open_names({"term": "morbilli", "source": "dropped", "suggested": MEASLES})
    expect(reviewer.header).to_contain_text("“Link everywhere” adds a link to “measles”")
    reviewer.click("Link everywhere")
    reviewer.wait_until_saved()
    assert checked(passage) == [("morbilli", MEASLES, "seen")]


def test_a_line_opens_its_passage_and_scan_and_nothing_is_lost(open_names, corpus, lead):
    text = f"{prose(1)} A cough."
    passage, _ = make_passages(corpus, text, "The next paragraph.", scan=keep_scan(make_pdf(column(text))))
    suggest(passage, {"cough": COUGH})
    decide_name(lead, corpus, "cough", COUGH, GOUT, lines=[line(passage, "cough")])
    reviewer = open_names({"state": "decided"})
    expect(reviewer.header).to_contain_text("lead, ")
    reviewer.press("j", "Space", "v")
    dialog = reviewer.page.get_by_role("dialog", name="The line’s passage")
    expect(dialog.get_by_alt_text("Page 1 of the scan")).to_be_visible()
    expect(dialog.locator(".marked")).to_have_text(text)
    expect(dialog).not_to_contain_text("The next paragraph")
    assert_accessible(reviewer.page)
    reviewer.press("x", "Escape")
    expect(reviewer.lines.get_by_role("checkbox")).not_to_be_checked()
    assert decided("user") == [lead.pk]
    assert not Reading.objects.exists()


def test_a_corpus_without_a_run_says_so(open_names, corpus):
    make_passages(corpus, "A cough.")
    expect(open_names().no_name).to_contain_text("a lead must run it first")


def test_the_first_name_comes_by_itself_once_the_names_are_prepared(open_names, passages, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(index, "prepare", lambda *arguments: index.Preparation(False, False, percent=40))
        reviewer = open_names()
        expect(reviewer.no_name).to_contain_text("40% is done")
    reviewer.sees("consumption")
