from itertools import product

import pytest
from playwright.sync_api import expect

from annotator.models import Annotation
from linking.spans import MARKS
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import BRONCHITIS, COUGH, MEASLES, SELECT_BY_TOUCH, TEXT, TUBERCULOSIS, saved
from tests.builders import annotate, make_passages

AWKWARD_TEXT = "🩺 A  cafe\u0301 👩‍⚕️\r\nsaw \u202emeasles\u202c, <b>&amp;</b>  and\r\nthen a cough."


def test_a_new_annotation_is_select_and_enter(open_editor):
    editor = open_editor()
    editor.select("phthisis")
    expect(editor.page.locator("#picker-query")).to_have_value("phthisis")
    expect(editor.results.first).to_contain_text("period name: phthisis")
    expect(editor.picker).to_contain_text("model-labelled")
    expect(editor.picker).to_contain_text("Search by meaning is off")
    span, picker = editor.page.locator("mark.chosen").bounding_box(), editor.picker.bounding_box()
    assert 0 < picker["y"] - (span["y"] + span["height"]) < 20
    assert_accessible(editor.page)
    editor.press("Enter")
    for shown in ("pulmonary tuberculosis", TUBERCULOSIS, "disease", "19–27", "by hand"):
        expect(editor.card("phthisis")).to_contain_text(shown)
    editor.wait_until_saved()
    assert saved("text", "concept", "flag", "flag_source") == [("phthisis", TUBERCULOSIS, "historical", "suggestion")]
    assert_accessible(editor.page)


def test_a_leads_own_name_shows_its_note_and_is_not_called_model_labelled(open_editor, tmp_path, monkeypatch):
    (tmp_path / "ours.csv").write_text(f"name,concept,note\nphthisis,{TUBERCULOSIS},Ours\nmeasles,{MEASLES},Ours\n")
    monkeypatch.setattr("annotator.vocabulary.lexicon_folder", lambda: tmp_path)
    editor = open_editor()
    for words, reason in (("phthisis", "team's name: phthisis"), ("measles", "exact name")):
        editor.select(words)
        expect(editor.results.first).to_contain_text(reason)
        expect(editor.picker.get_by_text("Ours", exact=True)).to_be_visible()
        expect(editor.picker.get_by_text("model-labelled")).to_be_hidden()
        editor.press("Escape")


def test_the_search_opens_above_a_span_at_the_foot_of_the_window(open_editor, corpus):
    editor = open_editor(make_passages(corpus, "Nothing.\n" * 12 + "Then measles.")[0])
    editor.select("measles")
    span, picker = editor.page.locator("mark.chosen").bounding_box(), editor.picker.bounding_box()
    assert picker["y"] >= 0
    assert 0 < span["y"] - (picker["y"] + picker["height"]) < 20


def test_enter_before_the_answer_takes_the_first_result(open_editor):
    editor, held = open_editor(), []
    editor.page.route("**/search/*", lambda route: held.append(route))
    with editor.page.expect_request("**/search/*"):
        editor.select("measles")
    editor.press("Enter")
    expect(editor.picker).to_contain_text("Searching")
    editor.page.unroute("**/search/*")
    expect(editor.card("measles")).to_contain_text(MEASLES)


def test_selections_shed_spaces_and_punctuation_but_keep_a_pair_of_brackets(open_editor):
    editor = open_editor()
    editor.link(" cough, ")
    editor.link(" measles (twice) ", MEASLES)
    editor.select(", ")
    expect(editor.picker).to_be_hidden()
    editor.wait_until_saved()
    assert saved("text") == ["cough", "measles (twice)"]


def test_offsets_survive_emoji_combining_marks_double_spaces_crlf_and_direction_controls(open_editor, corpus):
    editor = open_editor(make_passages(corpus, AWKWARD_TEXT)[0])
    editor.link("measles")
    editor.link("cough")
    editor.wait_until_saved()
    assert saved("start", "text") == [
        (AWKWARD_TEXT.index("measles"), "measles"),
        (AWKWARD_TEXT.index("cough"), "cough"),
    ]
    editor.page.reload()
    editor.wait_until_ready()
    assert editor.page.locator("#passage").text_content() == AWKWARD_TEXT
    expect(editor.page.locator("#passage mark.mine")).to_have_text(["measles", "cough"])


def test_a_selection_never_splits_a_character(open_editor, corpus):
    editor = open_editor(make_passages(corpus, AWKWARD_TEXT)[0])
    for units in ([6, 10], [14, 16]):  # short of the accent; the middle of the emoji
        editor.page.evaluate(SELECT_BY_TOUCH, units)
        editor.page.locator("#link-selection").click()
        editor.picker.get_by_role("button", name="No suitable concept").click()
    editor.wait_until_saved()
    assert saved("text", "concept") == [("cafe\u0301", ""), ("👩‍⚕️", "")]


def test_a_card_takes_flag_marks_typo_and_comment(open_editor):
    editor = open_editor()
    editor.link("measles")
    for label in ("Obsolete", "Concept is broader", "Unsure"):
        editor.page.get_by_label(label, exact=True).check()
    editor.page.get_by_label("Typo").fill("morbilli")
    editor.page.get_by_label("Comment").fill("<script>alert(1)</script> or rubella?")
    editor.wait_until_saved()
    assert saved("flag", "flag_source", "broader", "unsure", "typo", "comment") == [
        ("obsolete", "expert", True, True, "morbilli", "<script>alert(1)</script> or rubella?")
    ]
    editor.page.reload()
    expect(editor.card("measles")).to_contain_text("Should read “morbilli”. <script>alert(1)</script> or rubella?")
    editor.button("Remove").click()
    editor.wait_until_saved()
    assert saved("text") == []


@pytest.mark.parametrize("mark", MARKS)
def test_a_mark_has_a_checkbox_and_a_listed_key_and_goes_with_link_all(open_editor, mark):
    editor = open_editor()
    editor.link("cough")
    checkbox = editor.page.locator(f'[data-mark="{mark}"]')
    tag = editor.page.locator(f'[data-mark-tag="{mark}"]')
    expect(tag).to_be_hidden()
    key = checkbox.get_attribute("data-mark-key")
    assert key.upper() in editor.page.locator("#keys dt kbd").all_text_contents()
    editor.press(key)
    expect(checkbox).to_be_checked()
    expect(tag).to_be_visible()
    editor.button("Also in 2 other places").click()
    editor.button("Link all 2").click()
    editor.wait_until_saved()
    assert saved(mark) == [True, True, True]
    checkbox.uncheck()
    editor.wait_until_saved()
    assert saved(mark) == [False, True, True]


def test_a_misprint_keeps_its_span_and_gets_a_correction(open_editor, corpus):
    editor = open_editor(make_passages(corpus, "A case of myxocdema.")[0])
    editor.link("myxocdema")
    expect(editor.page.get_by_label("Typo")).to_have_value("myxoedema")
    editor.wait_until_saved()
    assert saved("text", "concept") == [("myxocdema", "DOID:11634")]


def test_edges_move_without_losing_the_cards_fields(open_editor, expert, passages):
    made = annotate(expert, passages[0], "bronchitis", BRONCHITIS, comment="winter", flag="historical")
    editor = open_editor()
    editor.open_card("bronchitis")
    editor.button("Start a word earlier").click()
    expect(editor.page.locator("#passage mark.mine")).to_have_text("chronic bronchitis")
    editor.button("Reselect").click()
    editor.select("ronchit")
    editor.press("Shift+ArrowRight", "Alt+Shift+ArrowLeft")
    editor.wait_until_saved()
    assert [r.state["text"] for r in made.history.all()][1:] == [
        *("chronic bronchitis", "ronchit", "ronchitis", "bronchitis")
    ]
    assert saved("id", "comment", "flag") == [(made.pk, "winter", "historical")]


def test_the_same_and_overlapping_spans_stand_but_a_repeated_link_does_not(open_editor):
    editor = open_editor()
    editor.link("bronchitis")
    editor.link("bronchitis", "SYMP:0000324")
    editor.link("chronic bronchitis", BRONCHITIS)
    editor.link("bronchitis", BRONCHITIS)
    editor.wait_until_saved()
    assert saved("text") == ["chronic bronchitis", "bronchitis", "bronchitis"]
    reached = set()
    for _ in range(3):
        editor.page.mouse.click(*editor.centre_of("bronchitis"))
        reached.add(editor.page.locator("#cards .active").get_attribute("data-key"))
    assert reached == {str(pk) for pk in saved("id")}


def test_a_concept_is_described_and_its_relatives_are_a_click_away(open_editor):
    editor = open_editor()
    editor.select("phthisis")
    about = editor.page.locator("#picker-about")
    expect(about.locator(".path button").first).to_have_text("disease")
    about.locator("dd:not(.path)").get_by_role("button", name="tuberculosis", exact=True).click()
    expect(about.locator("h3")).to_contain_text("DOID:399")
    expect(about).to_contain_text("Children")
    editor.press("Enter")
    editor.wait_until_saved()
    assert saved("concept", "broader", "flag") == [("DOID:399", True, "historical")]


def test_results_filter_by_namespace_and_broad_classes_are_quick_picks(open_editor):
    editor = open_editor()
    editor.select("bronchitis")
    expect(editor.results.first).to_contain_text(BRONCHITIS)
    editor.page.get_by_label("Namespace").select_option("SYMP")
    expect(editor.results.first).to_contain_text("SYMP:0000324")
    expect(editor.results.filter(has_text="DOID:")).to_have_count(0)
    editor.results.first.click()
    editor.select("measles")
    editor.page.get_by_role("group", name="Broad classes").get_by_role("button", name="disease", exact=True).click()
    editor.wait_until_saved()
    assert saved("concept", "broader") == [("SYMP:0000324", False), ("DOID:4", True)]


def test_double_clicks_make_no_duplicates_and_do_nothing_more(open_editor, suggested):
    editor = open_editor()
    editor.card("phthisis").get_by_role("button", name="Accept").dblclick()
    editor.page.mouse.dblclick(*editor.centre_of("measles"))
    editor.results.first.dblclick()
    expect(editor.picker).to_be_hidden()
    editor.wait_until_saved()
    assert saved("text") == ["phthisis", "measles"]
    editor.card("phthisis").get_by_role("button", name="Remove").dblclick()
    editor.wait_until_saved()
    assert saved("text") == ["measles"]


def test_two_hundred_overlapping_annotations_all_show_and_one_more_can_be_made(open_editor, expert, passages):
    for start, end in product(range(10), range(len(TEXT) - 20, len(TEXT))):
        annotate(expert, passages[0], TEXT[start:end], COUGH)
    editor = open_editor()
    expect(editor.annotations).to_have_count(200)
    assert editor.page.locator("#passage").text_content() == TEXT
    editor.link("measles")
    editor.press("h")
    expect(editor.annotations).to_have_count(201)
    editor.wait_until_saved()
    assert saved("text", flag="historical") == ["measles"]
    assert Annotation.objects.count() == 201


def test_a_tablet_taps_a_word_widens_it_and_links_it(open_editor, suggested, passages):
    editor = open_editor(viewport={"width": 820, "height": 1180}, has_touch=True, is_mobile=True)
    editor.card("cough").get_by_role("button", name="Accept").tap()
    editor.page.touchscreen.tap(*editor.centre_of("chronic"))
    editor.picker.get_by_role("button", name="End a word later").tap()
    expect(editor.page.locator("#picker-query")).to_have_value("chronic bronchitis")
    expect(editor.results.first).to_contain_text("bronchitis")
    editor.button("Link").tap()
    editor.page.get_by_label("Historical").tap()
    editor.page.evaluate(SELECT_BY_TOUCH, [TEXT.index("measles"), TEXT.index("measles") + 8])
    editor.button("Link “measles”").tap()
    editor.results.first.tap()
    expect(editor.annotations).to_have_count(3)
    assert editor.page.evaluate("document.documentElement.scrollWidth") == 820
    assert_accessible(editor.page)
    editor.button("Finish and next").tap()
    expect(editor.page.locator("#message")).to_contain_text("1 suggestion is unanswered")
    editor.button("Finish and next").tap()
    editor.wait_for_passage(passages[1])
    assert saved("text", "flag") == [("cough", "none"), ("chronic bronchitis", "historical"), ("measles", "none")]
