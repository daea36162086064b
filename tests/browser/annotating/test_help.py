from playwright.sync_api import expect

from annotator.models import Corpus, Passage, Reading, Rejection
from linking.spans import Candidate
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import BRONCHITIS, COUGH, MEASLES, TUBERCULOSIS, saved
from tests.builders import annotate, make_passages, suggest

LINES = """(mark) => {
  const style = getComputedStyle(mark);
  return [style.borderBottomStyle, style.outlineStyle, style.textDecorationLine];
}"""


def test_a_right_suggestion_is_one_key_and_the_focus_moves_on(open_editor, suggested):
    editor = open_editor()
    for words in ("phthisis", "cough", "bronchitis"):
        expect(editor.card(words)).to_be_focused()
        editor.press("Enter")
    editor.press("Enter")
    editor.wait_until_saved()
    assert saved("concept", "origin") == [(concept, "suggestion") for concept in (TUBERCULOSIS, COUGH, BRONCHITIS)]
    assert None not in saved("suggestion")


def test_a_suggestion_shows_its_confidence_reason_flag_and_runners_up(open_editor, passages):
    runner_up = Candidate("DOID:399", "tuberculosis", 0.5, "period name: phthisis", "obsolete")
    suggest(passages[0], {"phthisis": TUBERCULOSIS}, confidence=0.87, flag="historical", runners_up=(runner_up,))
    editor = open_editor()
    for shown in ("87% sure", "Exact name", "Sets the flag “historical”", "tuberculosis DOID:399"):
        expect(editor.card("phthisis")).to_contain_text(shown)
    expect(editor.card("phthisis").get_by_text("model-labelled")).to_be_hidden()
    assert_accessible(editor.page)
    editor.press("1")
    editor.wait_until_saved()
    assert saved("concept", "flag", "origin") == [("DOID:399", "obsolete", "suggestion")]


def test_a_suggestions_mark_is_named_on_its_card_and_comes_with_it(open_editor, passages):
    suggest(passages[0], {"phthisis": TUBERCULOSIS}, broader=True)
    editor = open_editor()
    expect(editor.card("phthisis")).to_contain_text("Sets “concept is broader”")
    editor.press("Enter")
    editor.wait_until_saved()
    assert saved("broader", "unsure") == [(True, False)]


def test_suggestions_are_changed_rejected_and_restored(open_editor, suggested):
    editor = open_editor()
    editor.press("c")
    editor.type("DOID:399")
    editor.press("Enter")
    expect(editor.card("phthisis")).to_be_focused()
    editor.press("Enter", "x", "x")
    editor.card("cough").get_by_role("button", name="Restore").click()
    editor.wait_until_saved()
    editor.page.reload()
    expect(editor.proposals.locator("q")).to_have_text(["cough"])
    assert saved("concept", "origin") == [("DOID:399", "suggestion")]
    assert [rejection.text for rejection in Rejection.objects.current()] == ["bronchitis"]


def test_switched_off_labels_stay_off_and_are_not_sent_with_the_next_passage(open_editor, suggested, passages):
    suggest(passages[1], {"cough": COUGH})
    editor = open_editor()
    editor.page.get_by_role("switch", name="Automatic labels").uncheck()
    expect(editor.page.locator("#passage mark")).to_have_count(0)
    editor.press("f")
    editor.wait_for_passage(passages[1])
    expect(editor.proposals).to_have_count(0)
    assert not Reading.objects.get(passage=passages[1]).is_assisted
    editor.press("l")
    expect(editor.card("cough")).to_be_focused()
    assert Reading.objects.get(passage=passages[1]).saw_suggestions


def test_labels_that_are_switched_on_get_the_focus_though_a_later_request_overtakes_theirs(open_editor, suggested):
    editor, held = open_editor(), []
    editor.press("l")
    editor.page.reload()
    editor.wait_until_ready()
    editor.page.route("**/work/*proposals*", lambda route: held.append(route))
    with editor.page.expect_request("**/work/*proposals*"):
        editor.press("l")
    with editor.page.expect_request("**/work/*proposals*"):
        editor.page.evaluate("dispatchEvent(new Event('focus'))")
    with editor.page.expect_request_finished():
        held[0].continue_()
    editor.page.unroute("**/work/*proposals*")
    expect(editor.card("phthisis")).to_be_focused()


def test_mine_others_and_the_models_spans_differ_by_their_lines(open_editor, expert, teammate, passages):
    suggest(passages[0], {"phthisis": TUBERCULOSIS})
    annotate(expert, passages[0], "cough", COUGH)
    annotate(teammate, passages[0], "measles", MEASLES, comment="private thought")
    editor = open_editor()
    lines = [editor.page.locator(f"#passage mark.{kind}").evaluate(LINES) for kind in ("mine", "proposed", "others")]
    assert lines == [["solid", "none", "none"], ["none", "dashed", "none"], ["none", "none", "underline"]]
    assert not [secret for secret in (MEASLES, "teammate", "private") if secret in editor.page.content()]
    editor.page.locator("#passage mark.others").click()
    expect(editor.page.locator("#picker-query")).to_have_value("measles")


def test_a_name_that_was_linked_is_hinted_and_found_first_next_time(open_editor, expert, corpus, passages):
    annotate(expert, passages[0], "as a boy", MEASLES, flag="obsolete")
    editor = open_editor(make_passages(corpus, "He was ill as a boy.")[0])
    expect(editor.card("as a boy")).to_contain_text("You chose this once")
    editor.select("as a boy")
    expect(editor.results.first).to_contain_text("you chose this once")
    editor.press("Escape", "j", "Enter")
    editor.wait_until_saved()
    assert saved("concept", "flag", origin="hint") == [(MEASLES, "obsolete")]


def test_an_unassisted_passage_says_why_it_has_no_help(open_editor, suggested, teammate, passages):
    annotate(teammate, passages[0], "measles", MEASLES)
    Corpus.objects.update(unassisted_share=1)
    editor = open_editor()
    expect(editor.page.locator("#unassisted")).to_contain_text("how far experts agree")
    expect(editor.page.locator("#passage mark, #automatic, #cards li")).to_have_count(0)


def test_the_same_term_is_linked_elsewhere_one_by_one_or_together(open_editor, corpus):
    texts = ["A cough.", "The cough went.", "A Cough came.", "No cough, unaided.", "Coughing, then cough again."]
    passages = make_passages(corpus, *texts)
    Corpus.objects.update(unassisted_share=0.5)
    Passage.objects.update(draw=0.9)
    Passage.objects.filter(pk=passages[3].pk).update(draw=0.1)
    editor = open_editor(passages[0])
    editor.link("cough")
    editor.press("h")
    editor.button("Also in 3 other places").click()
    dialog = editor.page.get_by_role("dialog", name="The same term, elsewhere")
    expect(dialog.locator("li .book")).to_have_text([texts[1], texts[2], texts[4]])
    assert_accessible(editor.page)
    dialog.get_by_role("button", name="Link", exact=True).nth(1).click()
    editor.wait_until_saved()
    assert saved("text", origin="repeat") == ["Cough"]
    editor.button("Link the other 2").click()
    editor.wait_until_saved()
    assert saved("passage", "flag", origin="repeat") == [(passages[n].pk, "historical") for n in (1, 2, 4)]
    assert not Reading.objects.finished().exists()
    editor.press("Control+z")
    expect(editor.button("Also in 2 other places")).to_be_visible()
    editor.wait_until_saved()
    assert saved("text", origin="repeat") == ["Cough"]


def test_link_all_flags_only_the_places_that_are_printed_alike(open_editor, corpus):
    editor = open_editor(make_passages(corpus, "Of small pox.", "More Small-pox.", "Then smallpox.")[0])
    editor.link("small pox")
    editor.button("Also in 2 other places").click()
    editor.button("Link all 2").click()
    editor.wait_until_saved()
    assert sorted(saved("text", "flag", origin="repeat")) == [("Small-pox", "historical"), ("smallpox", "none")]


def test_practice_gives_feedback_and_saves_nothing(open_editor, passages):
    editor = open_editor()
    editor.page.get_by_role("link", name="Try three practice passages").click()
    editor.page.wait_for_url("**/practice/")
    editor.wait_until_ready()
    editor.link("measles")
    editor.press("f")
    feedback = editor.page.locator("#feedback")
    expect(feedback).to_contain_text("“measles”: Right.")
    expect(feedback).to_contain_text("“cough”: Not linked yet.")
    assert_accessible(editor.page)
    editor.press("n")
    expect(editor.card("phthisis")).to_be_focused()
    editor.press("Enter", "Enter", "x")
    editor.link("headache")
    editor.press("f")
    expect(feedback).to_contain_text("All as we would have it")
    editor.press("n")
    editor.page.wait_for_url("**/practice/3/")
    editor.wait_until_ready()
    editor.link("Bright's disease")
    editor.link("myxocdema")
    editor.press("f")
    expect(feedback).to_contain_text("All as we would have it")
    assert not Reading.objects.exists()
    editor.page.get_by_role("link", name="Skip the practice").click()
    editor.wait_for_passage(passages[0])
