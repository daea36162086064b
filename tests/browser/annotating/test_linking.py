from itertools import product

from playwright.sync_api import expect

from annotator.models import Annotation
from tests.browser.annotating.desk import BRONCHITIS, COUGH, HOLD, MEASLES, TEXT, TUBERCULOSIS, saved
from tests.browser.checks import assert_accessible
from tests.builders import annotate, make_passages

AWKWARD = "🩺 A  cafe\u0301 👩‍⚕️\r\nsaw \u202emeasles\u202c, <b>&amp;</b>  and\r\nthen a cough."


def test_a_new_annotation_is_select_and_enter(sit):
    desk = sit()
    desk.select("phthisis")
    expect(desk.page.locator("#picker-query")).to_have_value("phthisis")
    expect(desk.results.first).to_contain_text("period name: phthisis")
    expect(desk.picker).to_contain_text("model-labelled")
    expect(desk.picker).to_contain_text("Search by meaning is off")
    span, picker = desk.page.locator("mark.chosen").bounding_box(), desk.picker.bounding_box()
    assert 0 < picker["y"] - (span["y"] + span["height"]) < 20
    assert_accessible(desk.page)
    desk.press("Enter")
    for shown in ("pulmonary tuberculosis", TUBERCULOSIS, "disease", "19–27", "by hand"):
        expect(desk.card("phthisis")).to_contain_text(shown)
    desk.settle()
    assert saved("text", "concept", "flag", "flag_source") == [("phthisis", TUBERCULOSIS, "historical", "suggestion")]
    assert_accessible(desk.page)


def test_a_leads_own_name_shows_its_note_and_is_not_called_model_labelled(sit, tmp_path, monkeypatch):
    (tmp_path / "ours.csv").write_text(f"name,concept,note\nphthisis,{TUBERCULOSIS},Ours\nmeasles,{MEASLES},Ours\n")
    monkeypatch.setattr("annotator.vocabulary.lexicon_folder", lambda: tmp_path)
    desk = sit()
    for words, reason in (("phthisis", "team's name: phthisis"), ("measles", "exact name")):
        desk.select(words)
        expect(desk.results.first).to_contain_text(reason)
        expect(desk.picker.get_by_text("Ours", exact=True)).to_be_visible()
        expect(desk.picker.get_by_text("model-labelled")).to_be_hidden()
        desk.press("Escape")


def test_the_search_opens_above_a_span_at_the_foot_of_the_window(sit, corpus):
    desk = sit(make_passages(corpus, "Nothing.\n" * 12 + "Then measles.")[0])
    desk.select("measles")
    span, picker = desk.page.locator("mark.chosen").bounding_box(), desk.picker.bounding_box()
    assert picker["y"] >= 0
    assert 0 < span["y"] - (picker["y"] + picker["height"]) < 20


def test_enter_before_the_answer_takes_the_first_result(sit):
    desk, held = sit(), []
    desk.page.route("**/search/*", lambda route: held.append(route))
    with desk.page.expect_request("**/search/*"):
        desk.select("measles")
    desk.press("Enter")
    expect(desk.picker).to_contain_text("Searching")
    desk.page.unroute("**/search/*")
    expect(desk.card("measles")).to_contain_text(MEASLES)


def test_selections_shed_spaces_and_punctuation_but_keep_a_pair_of_brackets(sit):
    desk = sit()
    desk.link(" cough, ")
    desk.link(" measles (twice) ", MEASLES)
    desk.select(", ")
    expect(desk.picker).to_be_hidden()
    desk.settle()
    assert saved("text") == ["cough", "measles (twice)"]


def test_offsets_survive_emoji_combining_marks_double_spaces_crlf_and_direction_controls(sit, corpus):
    desk = sit(make_passages(corpus, AWKWARD)[0])
    desk.link("measles")
    desk.link("cough")
    desk.settle()
    assert saved("start", "text") == [(AWKWARD.index("measles"), "measles"), (AWKWARD.index("cough"), "cough")]
    desk.page.reload()
    desk.ready()
    assert desk.page.locator("#passage").text_content() == AWKWARD
    expect(desk.page.locator("#passage mark.mine")).to_have_text(["measles", "cough"])


def test_a_selection_never_splits_a_character(sit, corpus):
    desk = sit(make_passages(corpus, AWKWARD)[0])
    for units in ([6, 10], [14, 16]):  # short of the accent; the middle of the emoji
        desk.page.evaluate(HOLD, units)
        desk.page.locator("#link-selection").click()
        desk.picker.get_by_role("button", name="No suitable concept").click()
    desk.settle()
    assert saved("text", "concept") == [("cafe\u0301", ""), ("👩‍⚕️", "")]


def test_a_card_takes_flag_marks_typo_and_comment(sit):
    desk = sit()
    desk.link("measles")
    for label in ("Obsolete", "Concept is broader", "Unsure"):
        desk.page.get_by_label(label, exact=True).check()
    desk.page.get_by_label("Typo").fill("morbilli")
    desk.page.get_by_label("Comment").fill("<script>alert(1)</script> or rubella?")
    desk.settle()
    assert saved("flag", "flag_source", "broader", "unsure", "typo", "comment") == [
        ("obsolete", "expert", True, True, "morbilli", "<script>alert(1)</script> or rubella?")
    ]
    desk.page.reload()
    expect(desk.card("measles")).to_contain_text("Should read “morbilli”. <script>alert(1)</script> or rubella?")
    desk.button("Remove").click()
    desk.settle()
    assert saved("text") == []


def test_a_misprint_keeps_its_span_and_gets_a_correction(sit, corpus):
    desk = sit(make_passages(corpus, "A case of myxocdema.")[0])
    desk.link("myxocdema")
    expect(desk.page.get_by_label("Typo")).to_have_value("myxoedema")
    desk.settle()
    assert saved("text", "concept") == [("myxocdema", "DOID:11634")]


def test_edges_move_without_losing_the_cards_fields(sit, expert, passages):
    made = annotate(expert, passages[0], "bronchitis", BRONCHITIS, comment="winter", flag="historical")
    desk = sit()
    desk.open_card("bronchitis")
    desk.button("Start a word earlier").click()
    expect(desk.page.locator("#passage mark.mine")).to_have_text("chronic bronchitis")
    desk.button("Reselect").click()
    desk.select("ronchit")
    desk.press("Shift+ArrowRight", "Alt+Shift+ArrowLeft")
    desk.settle()
    assert [r.state["text"] for r in made.history.all()][1:] == [
        *("chronic bronchitis", "ronchit", "ronchitis", "bronchitis")
    ]
    assert saved("id", "comment", "flag") == [(made.pk, "winter", "historical")]


def test_the_same_and_overlapping_spans_stand_but_a_repeated_link_does_not(sit):
    desk = sit()
    desk.link("bronchitis")
    desk.link("bronchitis", "SYMP:0000324")
    desk.link("chronic bronchitis", BRONCHITIS)
    desk.link("bronchitis", BRONCHITIS)
    desk.settle()
    assert saved("text") == ["chronic bronchitis", "bronchitis", "bronchitis"]
    reached = set()
    for _ in range(3):
        desk.page.mouse.click(*desk.point_at("bronchitis"))
        reached.add(desk.page.locator("#cards .active").get_attribute("data-key"))
    assert reached == {str(pk) for pk in saved("id")}


def test_a_concept_is_described_and_its_relatives_are_a_click_away(sit):
    desk = sit()
    desk.select("phthisis")
    about = desk.page.locator("#picker-about")
    expect(about.locator(".path button").first).to_have_text("disease")
    about.locator("dd:not(.path)").get_by_role("button", name="tuberculosis", exact=True).click()
    expect(about.locator("h3")).to_contain_text("DOID:399")
    expect(about).to_contain_text("Children")
    desk.press("Enter")
    desk.settle()
    assert saved("concept", "broader", "flag") == [("DOID:399", True, "historical")]


def test_results_filter_by_namespace_and_broad_classes_are_quick_picks(sit):
    desk = sit()
    desk.select("bronchitis")
    expect(desk.results.first).to_contain_text(BRONCHITIS)
    desk.page.get_by_label("Namespace").select_option("SYMP")
    expect(desk.results.first).to_contain_text("SYMP:0000324")
    expect(desk.results.filter(has_text="DOID:")).to_have_count(0)
    desk.results.first.click()
    desk.select("measles")
    desk.page.get_by_role("group", name="Broad classes").get_by_role("button", name="disease", exact=True).click()
    desk.settle()
    assert saved("concept", "broader") == [("SYMP:0000324", False), ("DOID:4", True)]


def test_double_clicks_make_no_duplicates_and_do_nothing_more(sit, suggested):
    desk = sit()
    desk.card("phthisis").get_by_role("button", name="Accept").dblclick()
    desk.page.mouse.dblclick(*desk.point_at("measles"))
    desk.results.first.dblclick()
    expect(desk.picker).to_be_hidden()
    desk.settle()
    assert saved("text") == ["phthisis", "measles"]
    desk.card("phthisis").get_by_role("button", name="Remove").dblclick()
    desk.settle()
    assert saved("text") == ["measles"]


def test_two_hundred_overlapping_annotations_all_show_and_one_more_can_be_made(sit, expert, passages):
    for start, end in product(range(10), range(len(TEXT) - 20, len(TEXT))):
        annotate(expert, passages[0], TEXT[start:end], COUGH)
    desk = sit()
    expect(desk.annotations).to_have_count(200)
    assert desk.page.locator("#passage").text_content() == TEXT
    desk.link("measles")
    desk.press("h")
    expect(desk.annotations).to_have_count(201)
    desk.settle()
    assert saved("text", flag="historical") == ["measles"]
    assert Annotation.objects.count() == 201


def test_a_tablet_taps_a_word_widens_it_and_links_it(sit, suggested, passages):
    desk = sit(viewport={"width": 820, "height": 1180}, has_touch=True, is_mobile=True)
    desk.card("cough").get_by_role("button", name="Accept").tap()
    desk.page.touchscreen.tap(*desk.point_at("chronic"))
    desk.picker.get_by_role("button", name="End a word later").tap()
    expect(desk.page.locator("#picker-query")).to_have_value("chronic bronchitis")
    expect(desk.results.first).to_contain_text("bronchitis")
    desk.button("Link").tap()
    desk.page.get_by_label("Historical").tap()
    desk.page.evaluate(HOLD, [TEXT.index("measles"), TEXT.index("measles") + 8])
    desk.button("Link “measles”").tap()
    desk.results.first.tap()
    expect(desk.annotations).to_have_count(3)
    assert desk.page.evaluate("document.documentElement.scrollWidth") == 820
    assert_accessible(desk.page)
    desk.button("Finish and next").tap()
    desk.at(passages[1])
    assert saved("text", "flag") == [("cough", "none"), ("chronic bronchitis", "historical"), ("measles", "none")]
