import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.annotating.term_checks import check_decision
from annotator.checking.neighbours import WINDOW, neighbour_key, neighbours_of, resized
from annotator.checking.records import Judgement, Name, Scope


def unmarked(marked):
    """A text, and the span that stands in its brackets."""
    return marked.replace("[", "").replace("]", ""), marked.index("["), marked.index("]") - 1


@pytest.mark.parametrize(
    ("marked", "before", "after"),
    [
        ("One of the many [Tuberculosis] Officers came to town", "of the many", "officer came to"),
        ("He died. [Gout], however, is rare", "", ""),
        ("in Bright's [disease]", "in bright", ""),
        ("Graves’ [disease]", "graves", ""),
        ("the [gout]'s first attack", "the", "first attack"),
        ("an anti-[tuberculosis]-vaccine", "an anti", "vaccine"),
        ("one thing--[gout] - another", "", ""),
        ("one thing—[gout]—another", "", ""),
        ("the pul- monary [Tuberculosis] Offi-\ncer", "the pulmonary", "officer"),
        ("[Tuberculosis] Offi\u00adcer", "", "officer"),
        ("pre- and post-natal [syphilis]", "and post natal", ""),
        ("de l'[angine] aiguë", "de l", "aigue"),
        ("[angine] aigue\u0308 grave", "", "aigue grave"),
        ("of T.B. [meningitis]", "of tb", ""),
        ("the [T.B] officer", "the", "officer"),
        ("the [T.B]. officer", "the", "officer"),
        ("the [T.B.] officer", "the", "officer"),
        ("1,250 [measles] cases", "1250", "case"),
        ("[hepatitis] B. Then", "", "b"),
        ("pseudo[gout]y men", "", ""),
        ("x" * WINDOW + " old [gout] of " + "y" * WINDOW, "old", "of"),
    ],
)
def test_neighbours_are_the_words_up_to_the_next_mark(marked, before, after):
    assert neighbours_of(*unmarked(marked)) == (before, after)


def test_typed_words_have_the_key_of_printed_ones():
    assert neighbours_of(*unmarked("T.B. Officers' hæmorrhagic [fever]"))[0] == neighbour_key("tb officer hemorrhagic")


@given(st.text("aZß1 -'’.,\u0308\u00ad\n½İﬁ№ͺ", max_size=12))
def test_a_name_can_be_split_by_whatever_stands_beside_it(words):
    before, after = neighbours_of(*unmarked(f"{words} [gout] {words}"))
    check_decision(Scope(Name("gout", "suggested", ""), before, after), "gout", Judgement("none"), [], "")


@pytest.mark.parametrize(
    ("marked", "more_before", "more_after", "name", "expected"),
    [
        ("of acute gouty [arthritis] in", 2, 1, "", "acute gouty arthritis in"),
        ("in Pott's [disease]", 1, 0, "", "Pott's disease"),
        ("[severe scarlet fever]", -1, 0, "", "scarlet fever"),
        ("[gout attacks] of", 0, -1, "", "gout"),
        ("[bad typhoid] fever", -1, 1, "", "typhoid fever"),
        ("[T.B. meningitis]", -1, 0, "TB meningitis", "meningitis"),
        ("[TB meningitis]", -1, 0, "T.B. meningitis", "meningitis"),
        ("[l angine grave]", -1, 0, "l'angine grave", "grave"),
        ("[l'angine grave]", -1, 0, "l angine grave", "l'angine grave"),
        ("Acute. [Gout]", 1, 0, "", "Gout"),
        ("[scarlet fever]", -1, -1, "", "scarlet fever"),
    ],
)
def test_a_span_gains_and_loses_whole_words(marked, more_before, more_after, name, expected):
    text, start, end = unmarked(marked)
    start, end = resized(text, start, end, more_before, more_after, name)
    assert text[start:end] == expected
