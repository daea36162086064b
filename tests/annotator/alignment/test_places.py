"""Where a span goes. Brackets mark it, and a bar parts passages. A new text with no brackets has no place for it."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.alignment.passages import align_passages
from annotator.alignment.places import PassageAlignment
from annotator.annotating.carrying.text_change import spelling_for
from annotator.models import Document


def carried(old, new, spelling, typo=""):
    """`new` with brackets where the span goes."""
    marked = old.split("|")
    index = next(index for index, text in enumerate(marked) if "[" in text)
    start, end = marked[index].index("["), marked[index].index("]") - 1
    texts, new_texts = (unmarked(each).split("|") for each in (old, new))
    alignment = align_passages(texts, new_texts, spelling)
    if index in alignment.unchanged:
        place = alignment.unchanged[index], start, end
    else:
        place = PassageAlignment(texts[index], alignment.matches[index], dict(enumerate(new_texts))).place(
            start, end, typo
        )
    if place:
        text = new_texts[place[0]]
        new_texts[place[0]] = f"{text[: place[1]]}[{text[place[1] : place[2]]}]{text[place[2] :]}"
    return "|".join(new_texts)


def unmarked(text):
    return text.replace("[", "").replace("]", "")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tubercnlosis", "tuberculosis"),
        ("tuberculosis", "tubercnlosis"),
        ("diptheria", "diphtheria"),
        ("rnumps", "mumps"),
        ("myxocdema", "myxœdema"),
        ("anemia", "anæmia"),
        ("MEASLES", "Measles"),
        ("M E A S L E S", "Measles"),
        ("a gout", "a g o u t"),
        ("fleepleffnefs", "sleeplessness"),
        ("meafles", "meaſles"),
        ("throm bosis", "thrombosis"),
        ("tuber- cnlosis", "tuberculosis"),
        ("tuberculosis", "tuber-\nculosis"),
        ("small pox", "small-pox"),
        ("disease of tbe heart", "disease of the heart"),
        ("Brights disease", "Bright’s disease"),
        ("T.B.", "T.B."),
        ("sc4rlet fcver", "scarlet fever"),
        ("fie\u0300vre", "fièvre"),
    ],
)
def test_a_span_follows_words_whose_letters_were_corrected(spelling, old, new):
    wanted = f"😷 The child had [{new}] in March."
    assert carried(f"Tbe child had [{old}] in March.", wanted, spelling) == wanted


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("measles", "mumps"),
        ("typhus", "typhoid"),
        ("typhns", "typhoid"),
        ("hypertension", "hypotension"),
        ("hypertenslon", "hypotension"),
        ("hyperchlorhydria", "hypochlorhydria"),
        ("aphasia", "aphagia"),
        ("nephritis", "neuritis"),
        ("nephritis", "nephrosis"),
        ("dysphasia", "dysphagia"),
        ("colitis", "colpitis"),
        ("variola", "varicella"),
        ("pneumonia", "bronchopneumonia"),
        ("hepatitis A", "hepatitis B"),
        ("type 1 diabetes", "type 2 diabetes"),
        ("scarlet fever", "fever"),
        ("acute nephritis", "acute haemorrhagic nephritis"),
        ("goat", "gout"),
        ("fits", "sits"),
        ("measles", ""),
    ],
)
def test_a_span_whose_words_were_replaced_has_no_place(spelling, old, new):
    wanted = f"The child had {new} in March."
    assert carried(f"The child had [{old}] in March.", wanted, spelling) == wanted


def test_a_real_word_follows_only_to_what_its_reader_said_it_should_read(spelling):
    assert carried("He had [goat] badly.", "He had gout badly.", spelling, typo="gout") == "He had [gout] badly."
    assert carried("He had [goat] badly.", "He had ague badly.", spelling, typo="gout") == "He had ague badly."


def test_real_words_are_told_by_the_documents_language(site):
    french = spelling_for(Document(language="fr"))
    assert carried("Il a la [gcutle] au pied.", "Il a la goutte au pied.", french) == "Il a la [goutte] au pied."
    assert carried("Il a une [plaie] vive.", "Il a une pluie vive.", french) == "Il a une pluie vive."


LONG = "The inspector visited every school in the borough during the spring and found"
LONGER = "Nothing else of note was seen by any of the nurses who came with him that year, nor in the two years after it"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("He had [fever] fever today.", "He had fever today."),
        ("He had fever [fever] today.", "He had fever today."),
        ("He had [fever] today.", "He had fever fever today."),
        ("[Gout] is rare.|Gout is rare.", "Gout is rare."),
        ("Ann had [fever]. Bob had fever.", "Bob had fever."),
        ("Ann had fever. Bob had [fever].", "Bob had [fever]."),
        ("Ann had [fever]. Bob had fever.", "Ann had [fever]."),
        ("He had [measles] and mumps.", "He had mumps and measles."),
        ("One.|By night the [fever] had left the boy.|Two.", "One.|A new fever hospital was opened at Leeds.|Two."),
        (
            f"{LONG} this. The [fever] abated by night. So it ended.",
            f"{LONG} this. A fever hospital was built. So it ended.",
        ),
        ("Cases of [measles] rose. Mumps fell.", "Cases of [measles] rose.|Mumps fell."),
        ("Cases of measles rose.|[Mumps] fell.", "Cases of measles rose. [Mumps] fell."),
        ("He had [scarlet fever] then.", "He had scarlet|fever then."),
        ("He died of [tuber]-|culosis in May.", "He died of [tuber]culosis in May."),
        ("A case of[measlcs] was seen.", "A case of [measles] was seen."),
        ("Then broncho[pneumonia] set in.", "Then broncho-[pneumonia] set in."),
        ("Then broncho[pneumonia] set in.", "Then bronchopleurisy set in."),
        ("He had [fever] then.", "He had scarlet [fever] then."),
        ("He had [gout] then.", "He had [gout]¹² then."),
        ("He had [gout]² then.", "He had [gout] then."),
        ("[Tubercnlosis]", "[Tuberculosis]"),
        ("It was [?] then, tbey said.", "It was [?] then, they said."),
        (f"{LONG} [measlcs].|{LONGER}.", f"{LONGER}!|{LONG} [measles]."),
    ],
)
def test_repeats_splits_joins_and_moves(spelling, old, new):
    assert carried(old, new, spelling) == new


def test_a_long_table_that_repeats_itself_keeps_its_places(spelling):
    rows = "measles one case " * 300
    assert carried(f"{rows}[gout] tbe {rows}", f"{rows}gout the {rows}", spelling) == f"{rows}[gout] the {rows}"


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["fever", "gout", "and", "severe", "cough"]), min_size=2, max_size=40), st.data())
def test_among_repeats_a_span_goes_only_where_every_explanation_puts_it(spelling, words, data):
    cut = data.draw(st.integers(0, len(words) - 1))
    length = data.draw(st.integers(1, min(len(words) - cut, len(words) - 1)))
    index = data.draw(st.integers(0, len(words) - 1))
    left = words[:cut] + words[cut + length :]
    cuts = [at for at in range(len(words) - length + 1) if words[:at] + words[at + length :] == left]
    places = {None if at <= index < at + length else index - length * (index >= at) for at in cuts}

    def marked(some, place):
        return " ".join(f"[{word}]" if at == place else word for at, word in enumerate(some))

    allowed = {marked(left, None), marked(left, places.pop() if len(places) == 1 else None)}
    assert carried(marked(words, index), " ".join(left), spelling) in allowed
