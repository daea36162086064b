from hypothesis import given
from hypothesis import strategies as st

from linking.llm.excerpts import Excerpt, around, inline, windows
from linking.mention import Mention


def mention(text, start, end, query=None):
    return Mention(start, end, text[start:end], query or text[start:end], (), 0.5)


@given(st.text(st.sampled_from('ab. \n"é😀\ud800'), max_size=200), st.data())
def test_windows_cover_a_passage_and_one_excerpt_holds_any_mention(text, data):
    excerpts = list(windows(text, 24))
    assert "".join(excerpt.text for excerpt in excerpts) == text
    assert all(len(excerpt.text.encode(errors="replace")) <= 24 for excerpt in excerpts)
    if text:
        start = data.draw(st.integers(0, len(text) - 1))
        end = data.draw(st.integers(start + 1, len(text)))
        excerpt = around(mention(text, start, end), excerpts)
        assert excerpt.text[start - excerpt.start : end - excerpt.start] == text[start:end]


def test_windows_end_after_sentences_and_not_after_initials():
    text = "He had a cough. It was seen by W. C. Smith at once."
    assert [excerpt.text for excerpt in windows(text, 44)] == ["He had a cough. ", text[16:]]


@given(st.text())
def test_any_text_becomes_one_line_without_double_quotes(text):
    assert len(inline(text).splitlines()) <= 1
    assert '"' not in inline(text)


def test_a_word_that_occurs_twice_is_shown_with_its_neighbours():
    text = "The consumption of milk rose, and yet many died of consumption that year."
    assert Excerpt(0, text).term(mention(text, 51, 62)) == '"consumption" in "many died of consumption that year."'


def test_an_abbreviation_is_shown_with_what_it_stands_for():
    assert Excerpt(0, "TB spread.").term(mention("TB spread.", 0, 2, "tuberculosis")) == '"TB" (tuberculosis)'
