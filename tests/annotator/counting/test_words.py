import re
import unicodedata

import pytest
from django.db import connection, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.annotating import actions
from annotator.checking.text_matching import NameMatcher
from annotator.corpora.settings import set_excluded
from annotator.counting.records import Extent, Size
from annotator.counting.words import find_phrases, passage_text_extents, text_extents, word_hits
from annotator.fulltext.matching import PhraseMatcher
from annotator.fulltext.tokens import Token, may_hold_terms
from annotator.models import Passage, word_index
from annotator.models.spans import term_of
from annotator.removal.removing import remove, restore
from ontology.errors import InputError
from tests.annotator.fulltext.examples import FOUND, NOT_FOUND, SAME
from tests.annotator.removal.mistakes import document_target
from tests.builders import make_corpus, make_passages
from tests.commands import run


def counts(corpus, *phrases):
    return {each.passage: each.hits for each in word_hits(corpus, phrases)}


def read_counts(passages, *phrases):
    return {each.pk: len(hits) for each in passages if (hits := find_phrases(phrases, each.pk, each.text))}


def assert_up_to_date(corpus):
    passages = list(corpus.passages.included())
    assert counts(corpus, "gout") == read_counts(passages, "gout")
    extents = {}
    for each in passages:
        extent = Extent(Size(1, len(each.text.split())))
        extents[each.document_id] = extents.get(each.document_id, Extent()).plus(extent)
    assert text_extents(corpus) == extents
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT COUNT(*) FROM {word_index.TABLE}")
        assert cursor.fetchone()[0] == Passage.objects.count()


def test_the_index_finds_what_reading_finds_in_every_example(corpus):
    forms = [form for forms in SAME for form in forms]
    examples = [example[:2] for example in (*FOUND, *NOT_FOUND)]
    passages = make_passages(corpus, *forms, *map(", ".join, SAME), *(text for _, text in examples))
    for typed in (*forms, *(typed for typed, _ in examples)):
        assert counts(corpus, typed) == read_counts(passages, typed), typed


PIECES = ["small", "pox", "Small", "ha", "o", "edema", "æ", "e", "tumo", "ur", "r", "s", "not", "T", "B", "1", "disc"]
GAPS = ["", "", "", " ", " ", " ", "-", "-", "-", "- ", ". ", ".", ", ", "'", "\u00ad", "\u0301", "¬ ", '" ']
RUNS = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)), min_size=1, max_size=12)


@st.composite
def texts_and_phrases(draw):
    """Each phrase is a part of a text, parted anew, so that most have hits or near misses."""
    runs, phrases = draw(st.lists(RUNS, min_size=1, max_size=4)), []
    for _ in range(draw(st.sampled_from([1, 1, 2, 3]))):
        pieces = draw(st.sampled_from(runs))
        first = draw(st.integers(0, len(pieces) - 1))
        chosen = pieces[first : first + draw(st.integers(1, 4))]
        typed = "".join(piece + draw(st.sampled_from([gap, gap, "", " ", "-", "* "])) for piece, gap in chosen)
        phrases.append(typed)
    return ["".join(piece + gap for piece, gap in run) for run in runs], phrases


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(texts_and_phrases() | st.text(st.characters(codec="utf-8", min_codepoint=1)).map(lambda x: ([x], [x])))
def test_the_index_always_agrees_with_reading(corpus, example):
    texts, phrases = example
    with transaction.atomic():
        passages = make_passages(corpus, *texts)
        try:
            expected = read_counts(passages, *phrases)
        except InputError:
            with pytest.raises(InputError):
                word_hits(corpus, phrases)
        else:
            assert counts(corpus, *phrases) == expected
        transaction.set_rollback(True)


def test_the_index_gives_every_passage_in_which_term_review_finds_a_name(corpus):
    forms = [form for forms in SAME for form in forms]
    forms += ["lipomata", "lipoma", "Hay-Fevers", "hay fever", "poets", "pet", "U.S.", "l'angine", "angines", "ague²"]
    passages = make_passages(corpus, *(f"Of ({form}), again" for form in forms))
    for form in forms:
        matcher = NameMatcher({term_of(form): form})
        holding = {each for each in passages if any(matcher.find(each.text))}
        likely = set(corpus.passages.with_tokens(may_hold_terms([term_of(form)])))
        assert holding <= likely, form
        assert len(likely) < 10, form


@pytest.mark.parametrize("typed", ["smallpox", "small-pox", "fever", "fever*"])
def test_a_word_is_counted_without_reading_any_text(corpus, monkeypatch, typed):
    (passage,) = make_passages(corpus, "Small-pox, smallpox, fever and fever.")
    monkeypatch.setattr(PhraseMatcher, "find", None)
    assert list(word_hits(corpus, [typed])) == [(passage.pk, passage.document_id, 2)]


def test_a_hit_has_its_place_its_printed_form_and_one_name_for_all_forms():
    hits = find_phrases(["smallpox"], 7, "𝔄 Small-pox, small pox")
    assert hits == [(7, 2, 11, "Small-pox", "smallpox", ()), (7, 13, 22, "small pox", "smallpox", ())]


def test_hits_may_overlap_when_that_is_asked_for():
    hits = find_phrases(["hay fever", "hay", "fever hospital"], 1, "hay fever hospital", may_overlap=True)
    assert [hit.text for hit in hits] == ["hay fever", "fever hospital"]


def test_no_phrases_find_nothing(corpus):
    make_passages(corpus, "Gout.")
    assert (list(word_hits(corpus, [])), find_phrases([], 1, "Gout.")) == ([], [])


def test_hundreds_of_phrases_are_counted_together(corpus):
    words = [f"morbus{number}" for number in range(600)]
    (passage,) = make_passages(corpus, "morbus0 morbus599 morbus300 morbus600")
    assert counts(corpus, *words) == {passage.pk: 3}


def test_no_limit_of_the_database_makes_a_count_wrong(corpus):
    many_words = " ".join(f"{number:040}" for number in range(30_000))
    texts = ["gout " * 20_000 + "scarlet fever", f"gout {many_words} scarlet fever", f"gout{'x' * 5000} gout", "…"]
    repeated, varied, long_word, _ = (each.pk for each in make_passages(corpus, *texts))
    assert counts(corpus, "gout") == {repeated: 20_000, varied: 1, long_word: 1}
    assert counts(corpus, "gout*") == {repeated: 20_000, varied: 1, long_word: 2}
    assert counts(corpus, "scarlet fever") == {repeated: 1, varied: 1}


def test_it_follows_every_change_to_the_text(corpus, lead, tmp_path):
    make_passages(make_corpus("Other"), "Gout elsewhere.")
    first, second, _ = make_passages(corpus, "Gout and gout.", "The gont.", "More gout.", name="a")
    (tmp_path / "b.txt").write_text("The gout was imported with this sentence.\n")
    changes = [
        lambda: run("import_corpus", corpus.name, tmp_path / "b.txt"),
        lambda: Passage.objects.create(corpus=corpus, document=first.document, line=9, number=9, draw=1, text="Gout"),
        lambda: Passage.objects.create(corpus=corpus, document=first.document, line=10, draw=1, text="Hidden gout"),
        lambda: set_excluded(corpus, corpus.passages.filter(document=first.document), True),
        lambda: set_excluded(corpus, corpus.passages.filter(document=first.document), False),
        lambda: actions.correct_passage(lead, second, "The gout, at last."),
        lambda: actions.take_back_correction(lead, first.document.corrections.get()),
        lambda: remove(document_target(corpus, "a"), lead),
        lambda: restore(corpus.removals.get()),
        lambda: run("remove", corpus.name, "--document", "a", "--purge", "--yes"),
    ]
    totals = []
    for change in changes:
        change()
        assert_up_to_date(corpus)
        totals.append(sum(counts(corpus, "gout").values()))
    assert totals == [4, 5, 5, 1, 5, 6, 5, 1, 5, 1]


def test_extents_by_passage_are_of_the_included_ones(corpus):
    kept, excluded = make_passages(corpus, "One two — three", "Four")
    set_excluded(corpus, corpus.passages.filter(pk=excluded.pk), True)
    assert passage_text_extents(corpus, [kept.document_id]) == {kept.pk: Extent(Size(1, 4))}


def test_a_flush_empties_the_index(transactional_db, corpus):
    make_passages(corpus, "Gout.")
    run("flush", "--no-input")
    again = make_corpus()
    assert_up_to_date(again)
    make_passages(again, "Ague.")
    assert not Passage.objects.with_tokens(Token("gout")).exists()


REAL_TEXTS = [
    "ment_welf_1926_PMC5068639.txt",
    "moh-deptford-1925_pages-joined.txt",
    "thomson-miles_manual-of-surgery-1_pg17921-0.txt",
    "west_childrens-diseases_pg29701-8.txt",
]
PATTERNS = {
    "smallpox": r"small ?-? ?pox",
    "small pox": r"small ?-? ?pox",
    "anemia": r"ana?emia",
    "hemorrhage": r"ha?emorrhage",
    "tumour": r"tumou?r",
    "tumors": r"tumou?rs",
    "ague": r"ague",
    "T.B.": r"t\.? ?b",
    "the": r"the",
    "whooping cough": r"whooping[- ]?cough",
    "scarlet fever": r"scarlet[- ]fever",
    "of the": r"of[-_\"'^ ]+the",
    "tubercul*": r"tubercul[a-z]*",
    "haemorrh*": r"ha?emorrh[a-z]*",
    "tubercul* disease": r"tubercul[a-z]*[- ]disease",
}


def test_counts_in_real_texts_equal_those_of_plain_patterns(corpus, shared_data):
    run("import_corpus", corpus.name, *(shared_data / "texts" / name for name in REAL_TEXTS))
    texts = {
        pk: " ".join(unicodedata.normalize("NFKC", text).lower().replace("æ", "ae").split())
        for pk, text in corpus.passages.included().values_list("pk", "text")
    }
    for typed, pattern in PATTERNS.items():
        whole = re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])")
        expected = {pk: len(hits) for pk, text in texts.items() if (hits := whole.findall(text))}
        assert expected, typed
        assert counts(corpus, typed) == expected, typed
    assert_up_to_date(corpus)
