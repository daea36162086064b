"""Counts on real texts, against plain patterns and loops that share no code with the product's."""

import gzip
import json
import re
from collections import Counter

import pytest
from django.conf import settings
from django.db import transaction
from django.urls import reverse

from annotator.counting.finding import Finder
from annotator.counting.queries import parse_query
from annotator.counting.records import Query, Search, Selection
from annotator.counting.series import count as count_search
from annotator.models import Corpus, Document, OntologyRelease, Passage, Suggestion
from ontology.release import build_release
from tests.builders import make_member
from tests.commands import run
from tests.visiting import Visitor, downloaded

pytestmark = pytest.mark.django_db

ONTOLOGY = "ontology/doid-with-imports.obo.gz"
TEXTS = ("texts/west*", "texts/thomson*", "texts/moh*", "texts/ment*", "bmj1929/*.txt")
YEARS = {"west": 1885, "thomson": 1921}  # their files' names have none
TUBERCULOSIS, ANEMIA = "DOID:399", "DOID:2355"
WORDS = {
    r"small *-? *pox": ("smallpox", "small-pox", "Small Pox"),
    r"an(ae|æ|e)mia": ("anemia", "anaemia", "anæmia"),
    r"h(ae|æ|e)morrhage": ("hemorrhage", "haemorrhage", "HÆMORRHAGE"),
    r"ague": ("ague",),
    r"t\.? ?b": ("T.B.",),
    r"scarlet[- ]fever|scarlatina": ("scarlet fever OR scarlatina",),
    r"tubercul[^\W_]*": ("tubercul*",),
}


@pytest.fixture(scope="module")
def period(shared_data, django_db_setup, django_db_blocker):
    """Imported and linked once, in a transaction around those of the tests."""
    release = build_release(shared_data / ONTOLOGY, settings.DATA_DIR / "releases")
    with django_db_blocker.unblock(), transaction.atomic():
        OntologyRelease.objects.record(release).activate()
        run("import_corpus", "Period", *(path for each in TEXTS for path in shared_data.glob(each)))
        for start, year in YEARS.items():
            Document.objects.filter(name__startswith=start).update(year=year, date=str(year))
        run("prelink", "Period", "--linker", "retrieval")
        yield Corpus.objects.get(name="Period")
        transaction.set_rollback(True)


@pytest.fixture(scope="module")
def family(shared_data):
    """Gives a disease's id, those below it, and those of symptoms with any of their names."""
    terms = {}
    for stanza in gzip.decompress((shared_data / ONTOLOGY).read_bytes()).decode().split("[Term]")[1:]:
        if name := re.search(r"^name: (.+)", stanza, re.MULTILINE):
            parents = set(re.findall(r"^is_a: (\S+)", stanza, re.MULTILINE))
            terms[re.search(r"^id: (\S+)", stanza, re.MULTILINE)[1]] = (name[1].lower(), parents)

    def ids_under(top):
        ids = {top}
        while more := {id_ for id_, (_, parents) in terms.items() if parents & ids} - ids:
            ids |= more
        names = {terms[id_][0] for id_ in ids}
        return ids | {id_ for id_, (name, _) in terms.items() if name in names and id_.startswith(("SYMP", "HP"))}

    return ids_under


def included():
    return list(Passage.objects.filter(is_excluded=False).select_related("document"))


def places(pattern, passage):
    return [match.span() for match in re.finditer(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", passage.text, re.IGNORECASE)]


def links_to(concepts):
    """Their places, by passage."""
    links = {}
    for each in Suggestion.objects.all():
        if each.concept in concepts:
            links.setdefault(each.passage_id, set()).add((each.start, each.end))
    return links


def by_year(passages, hits_in):
    """Year, hits, passages with a hit, and words."""
    rows = {}
    for passage in passages:
        row, hits = rows.setdefault(passage.document.year, Counter()), len(hits_in(passage))
        row.update(hits=hits, passages=bool(hits), words=len(passage.text.split()))
    return [(year, row["hits"], row["passages"], row["words"]) for year, row in sorted(rows.items())]


def count(*arguments):
    return json.loads(run("count", "Period", *arguments, "--by", "year", "--json"))["series"]


def numbers(rows):
    return [tuple(int(row[key]) for key in ("group", "hits", "passages", "words")) for row in rows]


def printed_forms(corpus, text):
    return {form.lower() for _, form in Finder(Selection(corpus)).forms(parse_query(text, corpus))}


@pytest.mark.parametrize("pattern", WORDS)
def test_a_word_is_found_whole_in_every_spelling_whichever_is_typed(period, pattern):
    expected = by_year(included(), lambda passage: places(pattern, passage))

    assert any(hits for _, hits, _, _ in expected)
    assert [numbers(series["rows"]) for series in count(*WORDS[pattern])] == [expected] * len(WORDS[pattern])


def test_a_short_word_is_not_found_inside_others(period):
    assert printed_forms(period, "ague") == {"ague"}
    assert {form.rstrip(".") for form in printed_forms(period, "T.B.")} == {"t.b"}


@pytest.mark.parametrize("tier", ["checked", "suggested"])
@pytest.mark.parametrize("disease", [TUBERCULOSIS, ANEMIA])
def test_a_disease_has_the_stored_suggestions_of_all_its_concepts(period, family, disease, tier):
    links = links_to(family(disease))

    (series,) = count(disease, "--tier", tier)
    assert numbers(series["rows"]) == by_year(included(), lambda passage: links.get(passage.pk, ()))


def test_tuberculosis_has_its_old_names_without_being_asked(period):
    assert printed_forms(period, TUBERCULOSIS) >= {"consumption", "scrofula", "phthisis"}


def test_a_fall_in_hits_is_seen_to_be_a_rise_in_rate(period):
    rows = {row["group"]: row for row in count(TUBERCULOSIS)[0]["rows"]}

    assert rows[1925]["hits"] < rows[1921]["hits"]
    assert rows[1925]["per_10k"] > rows[1921]["per_10k"]
    assert rows[1925]["per_10k"] == pytest.approx(10_000 * rows[1925]["hits"] / rows[1925]["words"])


def test_names_add_up_to_their_disease_in_every_year(period):
    names, (whole,) = count(TUBERCULOSIS, "--names"), count(TUBERCULOSIS)

    assert len(names) == 6
    sums = [sum(row["hits"] for row in rows) for rows in zip(*(series["rows"] for series in names), strict=True)]
    assert sums == [row["hits"] for row in whole["rows"]]


def test_concepts_and_words_with_an_exclusion_count_each_mention_once(period, family):
    concepts = family(TUBERCULOSIS)
    links = links_to(concepts)
    query = Query("", "", "category", frozenset(concepts), ("tubercul*", "decline"), ("tuberculous disease",))

    def hits_in(passage):
        excluded = places(r"tuberculous[- ]disease", passage)

        def kept(spans):
            return [(start, end) for start, end in spans if not any(a <= start and end <= b for a, b in excluded)]

        linked, words = kept(links.get(passage.pk, ())), kept(places(r"tubercul[^\W_]*|decline", passage))
        return linked + [(start, end) for start, end in words if not any(a < end and start < b for a, b in linked)]

    (series,) = count_search(Search(Selection(period), (query,), "year")).series
    assert [(int(row.group), row.hits, row.passages, row.words) for row in series.rows] == by_year(included(), hits_in)


def test_an_annotators_table_leaves_the_unassisted_share_out_of_both_sides_and_says_so(period, family):
    links, passages = links_to(family(TUBERCULOSIS)), included()
    assisted = [passage for passage in passages if passage.draw >= period.unassisted_share]
    hidden_words = sum(len(each.text.split()) for each in passages) - sum(len(each.text.split()) for each in assisted)
    annotator = Visitor(make_member(period, "annotator"))

    rows = downloaded(annotator.get(reverse("explore_table", args=[period.pk]), {"q": TUBERCULOSIS, "by": "year"}))
    assert numbers(rows) == by_year(assisted, lambda passage: links.get(passage.pk, ()))
    assert sum(int(row["hidden_words"]) for row in rows) == hidden_words > 0
    assert f"leaves out {len(passages) - len(assisted):,} passages ({hidden_words:,} words" in rows[0]["notes"]
