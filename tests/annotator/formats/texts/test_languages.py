import pytest

from annotator.formats.texts.languages import LANGUAGES, language_code


@pytest.mark.parametrize(
    ("given", "code"),
    [
        *[("fr", "fr"), (" French ", "fr"), ("FRANÇAIS", "fr"), ("francais", "fr"), ("ger", "de"), ("Deu.", "de")],
        *[("sv-SE", "sv"), ("de_AT", "de"), ("sr-Latn-RS", "sr"), ("English (UK)", "en"), ("nb", "no")],
        *[("", ""), ("Klingon", ""), ("English; French", ""), ("French-German", ""), ("und", "")],
    ],
)
def test_a_language_is_known_by_its_codes_and_names_and_never_guessed(given, code):
    assert language_code(given) == code


def test_every_listed_code_and_name_leads_to_its_own_language():
    assert all(language_code(code) == language_code(name) == code for code, name in LANGUAGES.items())
