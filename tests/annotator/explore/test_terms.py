import pytest

from annotator.annotating import actions
from annotator.explore import usage
from annotator.explore.detail import Timeline
from annotator.models import Annotation, Corpus, Exposure, Passage
from tests.builders import annotate, change, make_corpus, make_member, make_passages, read, suggest
from tests.visiting import Visitor, downloaded, table, texts

TB, LUNG_TB, GOUT = "DOID:399", "DOID:2957", "DOID:13189"
PAGES = [("terms",), ("concepts",), ("concept", LUNG_TB), ("term", "phthisis"), ("unmatched",), ("unmatched_csv",)]


@pytest.fixture
def passages(corpus):
    years = {1900: "Of Phthisis and consumption.", 1920: "Of phthisis and =cholerine.", 1950: "Of phthisis and TB."}
    return [make_passages(corpus, text, year=year)[0] for year, text in years.items()]


def counts(user, corpus, route, key, **query):
    rows = downloaded(Visitor(user).open(route, corpus.pk, key, format="csv", **query))
    return [(row["source"], row["name"].lower(), row["year"], int(row["links"])) for row in rows]


def quoted(user, corpus, **query):
    return texts(Visitor(user).open("concept", corpus.pk, LUNG_TB, **query), "//mark")


def everything_shown(user, corpus):
    visitor, queries = Visitor(user), ({}, {"source": "model"}, {"format": "csv"}, {"thorough": 1})
    responses = [visitor.open(route, corpus.pk, *key, **query) for route, *key in PAGES for query in queries]
    assert {response.status_code for response in responses} == {200}
    return "".join(response.getvalue().decode() for response in responses)


def test_a_concept_s_names_are_counted_by_year_with_the_model_apart(corpus, lead, expert, teammate, passages):
    for user in (expert, teammate):
        read(user, passages[0], {"Phthisis": LUNG_TB, "consumption": LUNG_TB})
        annotate(user, passages[1], "phthisis", LUNG_TB)
    suggest(passages[2], {"phthisis": LUNG_TB})
    assert counts(lead, corpus, "concept", LUNG_TB) == [
        ("experts", "phthisis", "1900", 1),
        ("experts", "phthisis", "1920", 1),
        ("experts", "consumption", "1900", 1),
        ("model", "phthisis", "1950", 1),
    ]
    assert table(Visitor(lead).open("terms", corpus.pk)) == [
        ["phthisis", "2", "1", "pulmonary tuberculosis"],
        ["consumption", "1", "–", "pulmonary tuberculosis"],
    ]
    assert texts(Visitor(lead).open("concept", corpus.pk, LUNG_TB), "//rect") == [
        "1900: 1",
        "1920: 1",
        "1900: 1",
        "1950: 1",
    ]
    assert quoted(lead, corpus) == ["Phthisis", "consumption", "phthisis"]
    assert quoted(lead, corpus, only="consumption") == ["consumption"]
    assert quoted(lead, corpus, year=1920) == quoted(lead, corpus, source="model") == ["phthisis"]


def test_descendants_are_included_if_wished(corpus, expert, passages):
    read(expert, passages[2], {"phthisis": LUNG_TB, "TB": TB})
    assert [row[1] for row in counts(expert, corpus, "concept", TB)] == ["tb"]
    assert [row[1] for row in counts(expert, corpus, "concept", TB, descendants=1)] == ["phthisis", "tb"]


def test_a_term_s_page_has_every_concept_that_it_meant_under_any_spelling(corpus, expert, passages):
    for passage, concept in zip(passages, (None, LUNG_TB, TB), strict=True):
        annotate(expert, passage, passage.text[3:11], concept)
    meant = [row[1:3] for row in counts(expert, corpus, "term", "PHTHISIS")]
    assert meant == [("no suitable concept", "1900"), ("pulmonary tuberculosis", "1920"), ("tuberculosis", "1950")]
    assert texts(Visitor(expert).open("term", corpus.pk, "phthisis", only="-"), "//mark") == ["Phthisis"]


def test_gold_stands_in_for_an_outvoted_link(corpus, lead, expert, teammate, passages):
    for user, concept in ((expert, LUNG_TB), (teammate, GOUT)):
        read(user, passages[1], {"phthisis": concept})
    assert len(counts(lead, corpus, "term", "phthisis")) == 2
    read(make_member(corpus, "third"), passages[1], {"phthisis": LUNG_TB})
    assert counts(lead, corpus, "term", "phthisis") == [("experts", "pulmonary tuberculosis", "1920", 1)]


def test_second_concepts_and_curators_replacements_are_followed(corpus, expert, passages):
    annotate(expert, passages[0], "consumption", GOUT)
    Annotation.objects.update(other_concepts=[LUNG_TB])
    annotate(expert, passages[2], "TB", TB)
    Corpus.objects.update(settlements={TB: {"concept": LUNG_TB, "label": "pulmonary tuberculosis", "release": ""}})
    assert quoted(expert, corpus) == ["consumption", "TB"]
    assert Visitor(expert).open("concept", corpus.pk, TB).url.endswith(f"/{LUNG_TB}/")


def test_removed_skipped_excluded_and_other_corpora_s_links_do_not_count(corpus, lead, expert, passages):
    change(annotate(expert, passages[0], "consumption", LUNG_TB), removed=True)
    annotate(expert, passages[1], "phthisis", LUNG_TB)
    actions.set_status(expert, passages[1], "skipped", "unreadable")
    other = make_corpus("Other")
    for user in (lead, expert):
        other.add_member(user, user.memberships.get().role)
    for passage in (passages[2], *make_passages(other, "Of phthisis.")):
        annotate(expert, passage, "phthisis", LUNG_TB)
        suggest(passage, {"phthisis": LUNG_TB})
    Passage.objects.filter(pk=passages[2].pk).update(is_excluded=True)
    assert counts(lead, corpus, "concept", LUNG_TB) == counts(expert, corpus, "concept", LUNG_TB) == []


@pytest.mark.slow
def test_others_links_are_shown_only_to_those_who_may_curate_the_passage(
    corpus, lead, curator, expert, teammate, outsider, passages
):
    read(expert, passages[0], {"consumption": LUNG_TB, "Phthisis": GOUT})
    read(expert, passages[1], {"=cholerine": None})
    for user, may in ((expert, True), (lead, True), (teammate, False), (curator, False)):
        shown = everything_shown(user, corpus)
        assert [secret in shown for secret in ("consumption", GOUT, "cholerine")] == [may] * 3
    assert {Visitor(outsider).open(route, corpus.pk, *key).status_code for route, *key in PAGES} == {404}


@pytest.mark.slow
@pytest.mark.parametrize("rule", [{"unassisted_share": 1}, {"suggestions": "never"}])
def test_the_model_s_links_follow_the_rules_of_help(corpus, lead, curator, expert, passages, rule):
    suggest(passages[0], {"consumption": LUNG_TB, "Phthisis": GOUT})
    Corpus.objects.update(**rule)
    for user, may in ((lead, True), (expert, False), (curator, False)):
        shown = everything_shown(user, corpus)
        assert [secret in shown for secret in ("consumption", GOUT)] == [may] * 2
    assert list(Exposure.objects.values_list("user", flat=True)) == [lead.pk]


def test_the_model_s_passages_are_quoted_only_on_request_and_count_as_help(corpus, expert, teammate, passages):
    suggest(passages[0], {"consumption": LUNG_TB})
    assert (quoted(teammate, corpus), quoted(expert, corpus, source="model")) == ([], ["consumption"])
    assert (read(teammate, passages[0]).saw_suggestions, read(expert, passages[0]).saw_suggestions) == (False, True)


def test_only_the_shown_run_counts(corpus, lead, passages):
    suggest(passages[1], {"phthisis": GOUT})
    suggest(passages[1], {"phthisis": LUNG_TB})
    assert counts(lead, corpus, "term", "phthisis") == [("model", "pulmonary tuberculosis", "1920", 1)]


def test_very_many_suggestions_are_estimated_and_say_so(corpus, lead, monkeypatch):
    monkeypatch.setattr(usage, "SAMPLE_SIZE", 3)
    run = None
    for passage in make_passages(corpus, *["Of phthisis."] * 10):
        run = suggest(passage, {"phthisis": LUNG_TB}, run)
    page = Visitor(lead).open("terms", corpus.pk)
    assert table(page)[0][2] == "≈ 10"
    assert "from one link in 5" in page.text
    assert table(Visitor(lead).open("terms", corpus.pk, thorough=1))[0][2] == "10"


@pytest.mark.slow
def test_the_indexes_filter(corpus, expert, passages):
    annotate(expert, passages[2], "phthisis", LUNG_TB, flag="historical")
    annotate(expert, passages[2], "TB", GOUT)

    def listed(route, **query):
        return texts(Visitor(expert).open(route, corpus.pk, **query), "//tbody/tr/th/a")

    assert listed("terms", q="PHTH") == listed("terms", flagged="on") == ["phthisis"]
    assert listed("concepts", q="tuberc") == listed("concepts", q="doid_2957") == ["pulmonary tuberculosis"]
    assert listed("terms", q="%") == []


def test_terms_with_no_suitable_concept_download_as_text(corpus, lead, expert, teammate, passages):
    for user in (expert, teammate):
        annotate(user, passages[1], "=cholerine", None, flag="obsolete")
    annotate(expert, passages[1], "phthisis", LUNG_TB)
    assert [row[:3] for row in table(Visitor(lead).open("unmatched", corpus.pk))] == [
        ["=cholerine obsolete", "1", "1920"]
    ]
    (row,) = downloaded(Visitor(lead).open("unmatched_csv", corpus.pk))
    assert (row["term"], row["mentions"], row["example"]) == ("'=cholerine", "1", passages[1].text)


def test_odd_addresses_and_undated_documents_break_nothing(corpus, expert):
    annotate(expert, make_passages(corpus, "Of phthisis.", year=None)[0], "phthisis", LUNG_TB)
    visitor = Visitor(expert)
    assert "In undated documents: 1" in visitor.open("concept", corpus.pk, LUNG_TB, year="x", source="y", page=-1).text
    asked = [("concept", "DOID:0"), ("concept", "\0"), ("term", "\0"), ("term", "never seen"), ("concept", "doid_399")]
    assert [visitor.open(route, corpus.pk, key).status_code for route, key in asked] == [404, 404, 404, 200, 302]


@pytest.mark.slow
def test_query_counts_do_not_grow(corpus, lead):
    visitor, seen = Visitor(lead), []
    for name in ("first", "second"):
        user = make_member(corpus, name)
        for passage in make_passages(corpus, *[f"Of phthisis, {name}."] * (1 + 3 * len(seen)), year=1900 + len(seen)):
            read(user, passage, {"phthisis": LUNG_TB, name: None})
            suggest(passage, {name: LUNG_TB})
        seen.append([visitor.queries(route, corpus.pk, *key) for route, *key in PAGES])
    assert seen[0] == seen[1]


def test_bars_stand_at_their_years_and_a_small_one_still_shows():
    timeline = Timeline.spanning(1900, 1949)
    bars = timeline.bars({1900: 1000, 1925: 500, 1949: 1, None: 7}, peak=1000)
    assert [(bar.x, bar.height) for bar in bars] == [(0.2, 100), (50.2, 50), (98.2, 8)]
    assert timeline.ticks == [(1900, 1), (1910, 21), (1920, 41), (1930, 61), (1940, 81)]
