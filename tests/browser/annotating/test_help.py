from playwright.sync_api import expect

from annotator.models import Corpus, Passage, Reading, Rejection
from linking.records import Candidate
from tests.browser.annotating.desk import BRONCHITIS, COUGH, MEASLES, TUBERCULOSIS, saved
from tests.browser.checks import assert_accessible
from tests.builders import annotate, make_passages, suggest

LINES = """(mark) => {
  const style = getComputedStyle(mark);
  return [style.borderBottomStyle, style.outlineStyle, style.textDecorationLine];
}"""


def test_a_right_suggestion_is_one_key_and_the_focus_moves_on(sit, suggested):
    desk = sit()
    for words in ("phthisis", "cough", "bronchitis"):
        expect(desk.card(words)).to_be_focused()
        desk.press("Enter")
    desk.press("Enter")
    desk.settle()
    assert saved("concept", "origin") == [(concept, "suggestion") for concept in (TUBERCULOSIS, COUGH, BRONCHITIS)]
    assert None not in saved("suggestion")


def test_a_suggestion_shows_its_confidence_reason_flag_and_runners_up(sit, passages):
    runner_up = Candidate("DOID:399", "tuberculosis", 0.5, "period name: phthisis", "obsolete")
    suggest(passages[0], {"phthisis": TUBERCULOSIS}, confidence=0.87, flag="historical", runners_up=(runner_up,))
    desk = sit()
    for shown in ("87% sure", "Exact name", "Sets the flag “historical”", "tuberculosis DOID:399"):
        expect(desk.card("phthisis")).to_contain_text(shown)
    expect(desk.card("phthisis").get_by_text("model-labelled")).to_be_hidden()
    assert_accessible(desk.page)
    desk.press("1")
    desk.settle()
    assert saved("concept", "flag", "origin") == [("DOID:399", "obsolete", "suggestion")]


def test_suggestions_are_changed_rejected_and_restored(sit, suggested):
    desk = sit()
    desk.press("c")
    desk.type("DOID:399")
    desk.press("Enter")
    expect(desk.card("cough")).to_be_focused()
    desk.press("x", "x")
    desk.card("cough").get_by_role("button", name="Restore").click()
    desk.settle()
    desk.page.reload()
    expect(desk.proposals.locator("q")).to_have_text(["cough"])
    assert saved("concept", "origin") == [("DOID:399", "suggestion")]
    assert [rejection.text for rejection in Rejection.objects.current()] == ["bronchitis"]


def test_switched_off_labels_stay_off_and_are_not_sent_with_the_next_passage(sit, suggested, passages):
    suggest(passages[1], {"cough": COUGH})
    desk = sit()
    desk.page.get_by_role("switch", name="Automatic labels").uncheck()
    expect(desk.page.locator("#passage mark")).to_have_count(0)
    desk.press("f")
    desk.at(passages[1])
    expect(desk.proposals).to_have_count(0)
    assert not Reading.objects.get(passage=passages[1]).is_assisted
    desk.press("l")
    expect(desk.card("cough")).to_be_focused()
    assert Reading.objects.get(passage=passages[1]).saw_suggestions


def test_labels_that_are_switched_on_get_the_focus_though_a_later_request_overtakes_theirs(sit, suggested):
    desk, held = sit(), []
    desk.press("l")
    desk.page.reload()
    desk.ready()
    desk.page.route("**/work/*proposals*", lambda route: held.append(route))
    with desk.page.expect_request("**/work/*proposals*"):
        desk.press("l")
    with desk.page.expect_request("**/work/*proposals*"):
        desk.page.evaluate("dispatchEvent(new Event('focus'))")
    with desk.page.expect_request_finished():
        held[0].continue_()
    desk.page.unroute("**/work/*proposals*")
    expect(desk.card("phthisis")).to_be_focused()


def test_mine_others_and_the_models_spans_differ_by_their_lines(sit, expert, teammate, passages):
    suggest(passages[0], {"phthisis": TUBERCULOSIS})
    annotate(expert, passages[0], "cough", COUGH)
    annotate(teammate, passages[0], "measles", MEASLES, comment="private thought")
    desk = sit()
    lines = [desk.page.locator(f"#passage mark.{kind}").evaluate(LINES) for kind in ("mine", "proposed", "others")]
    assert lines == [["solid", "none", "none"], ["none", "dashed", "none"], ["none", "none", "underline"]]
    assert not [secret for secret in (MEASLES, "teammate", "private") if secret in desk.page.content()]
    desk.page.locator("#passage mark.others").click()
    expect(desk.page.locator("#picker-query")).to_have_value("measles")


def test_a_name_that_was_linked_is_hinted_and_found_first_next_time(sit, expert, corpus, passages):
    annotate(expert, passages[0], "as a boy", MEASLES, flag="obsolete")
    desk = sit(make_passages(corpus, "He was ill as a boy.")[0])
    expect(desk.card("as a boy")).to_contain_text("You chose this once")
    desk.select("as a boy")
    expect(desk.results.first).to_contain_text("you chose this once")
    desk.press("Escape", "j", "Enter")
    desk.settle()
    assert saved("concept", "flag", origin="hint") == [(MEASLES, "obsolete")]


def test_an_unassisted_passage_says_why_it_has_no_help(sit, suggested, teammate, passages):
    annotate(teammate, passages[0], "measles", MEASLES)
    Corpus.objects.update(unassisted_share=1)
    desk = sit()
    expect(desk.page.locator("#unassisted")).to_contain_text("how far experts agree")
    expect(desk.page.locator("#passage mark, #automatic, #cards li")).to_have_count(0)


def test_the_same_term_is_linked_elsewhere_one_by_one_or_together(sit, corpus):
    texts = ["A cough.", "The cough went.", "A Cough came.", "No cough, unaided.", "Coughing, then cough again."]
    passages = make_passages(corpus, *texts)
    Corpus.objects.update(unassisted_share=0.5)
    Passage.objects.update(draw=0.9)
    Passage.objects.filter(pk=passages[3].pk).update(draw=0.1)
    desk = sit(passages[0])
    desk.link("cough")
    desk.press("h")
    desk.button("Also in 3 other places").click()
    dialog = desk.page.get_by_role("dialog", name="The same term, elsewhere")
    expect(dialog.locator("li .book")).to_have_text([texts[1], texts[2], texts[4]])
    assert_accessible(desk.page)
    dialog.get_by_role("button", name="Link", exact=True).nth(1).click()
    desk.settle()
    assert saved("text", origin="repeat") == ["Cough"]
    desk.button("Link the other 2").click()
    desk.settle()
    assert saved("passage", "flag", origin="repeat") == [(passages[n].pk, "historical") for n in (1, 2, 4)]
    assert not Reading.objects.finished().exists()
    desk.press("Control+z")
    expect(desk.button("Also in 2 other places")).to_be_visible()
    assert saved("text", origin="repeat") == ["Cough"]


def test_link_all_flags_only_the_places_that_are_printed_alike(sit, corpus):
    desk = sit(make_passages(corpus, "Of small pox.", "More Small-pox.", "Then smallpox.")[0])
    desk.link("small pox")
    desk.button("Also in 2 other places").click()
    desk.button("Link all 2").click()
    desk.settle()
    assert sorted(saved("text", "flag", origin="repeat")) == [("Small-pox", "historical"), ("smallpox", "none")]


def test_practice_gives_feedback_and_saves_nothing(sit, passages):
    desk = sit()
    desk.page.get_by_role("link", name="Try three practice passages").click()
    desk.page.wait_for_url("**/practice/")
    desk.ready()
    desk.link("measles")
    desk.press("f")
    feedback = desk.page.locator("#feedback")
    expect(feedback).to_contain_text("“measles”: Right.")
    expect(feedback).to_contain_text("“cough”: Not linked yet.")
    assert_accessible(desk.page)
    desk.press("n")
    expect(desk.card("phthisis")).to_be_focused()
    desk.press("Enter", "Enter", "x")
    desk.link("headache")
    desk.press("f")
    expect(feedback).to_contain_text("All as we would have it")
    desk.press("n")
    desk.page.wait_for_url("**/practice/3/")
    desk.ready()
    desk.link("Bright's disease")
    desk.link("myxocdema")
    desk.press("f")
    expect(feedback).to_contain_text("All as we would have it")
    assert not Reading.objects.exists()
    desk.page.get_by_role("link", name="Skip the practice").click()
    desk.at(passages[0])
