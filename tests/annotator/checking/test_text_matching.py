import pytest

from annotator.checking.text_matching import NameMatcher
from annotator.models.spans import term_of


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("king's evil", "The King’s Evil, KINGS EVIL and king's-evil", ["King’s Evil", "KINGS EVIL", "king's-evil"]),
        ("anaemia", "Anæmia, anemias and anaemic", ["Anæmia", "anemias"]),
        ("gout", "ragout, gouty, the gout's pain, _gout_", ["gout", "gout"]),
        ("Pott's", "It was Pott's.", ["Pott's"]),
        ("AIDS", "First aid aids those with AIDS. Aids", ["AIDS"]),
        ("ALL", "All had ALL, or A.L.L. after all", ["ALL", "A.L.L."]),
        ("A.L.L.", "All had ALL", ["ALL"]),
        ("white plague", "It was white. Plague came; white, plague; white--plague; white\nplague", ["white\nplague"]),
        ("St Vitus's dance", "In St. Vitus' dance", ["St. Vitus' dance"]),
        ("hand, foot disease", "hand, foot disease or hand. Foot disease", ["hand, foot disease"]),
        ("angine", "de l'angine", ["angine"]),
        ("fièvre", "la fie\u0300vre, la fievre", ["fie\u0300vre", "fievre"]),
        ("scrofula", "scro\u00adfula", ["scro\u00adfula"]),
        ("scarlet fever", "It ended in scarlet", []),
    ],
)
def test_a_name_is_found_in_whole_words_and_any_spelling(name, text, found):
    assert [text[start:end] for start, end, _ in NameMatcher({term_of(name): name}).find(text)] == found
