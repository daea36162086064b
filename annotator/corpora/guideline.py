"""A corpus's guideline: its text, its versions and its HTML."""

from django.conf import settings
from django.db import transaction
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from annotator.models import Corpus
from ontology.errors import InputError

# This preset escapes HTML and refuses script links. The content security policy would block others' pictures.
MARKDOWN = MarkdownIt("js-default").disable("image")


def standard_text() -> str:
    return (settings.FIXTURES / "guideline.md").read_text(encoding="utf-8").strip()


def guideline_text(corpus: Corpus) -> str:
    return corpus.guideline or standard_text()


def as_html(text: str) -> SafeString:
    tokens = MARKDOWN.parse(text)
    for token in tokens:
        if token.tag == "h1":  # the page has its own
            token.tag = "h2"
        if token.tag in ("th", "td") and (style := token.attrs.pop("style", "")):  # the policy forbids styles
            token.attrSet("class", str(style).removeprefix("text-align:"))
    return mark_safe(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


@transaction.atomic
def revise_guideline(corpus_id: int, text: str, version: int) -> bool:
    """Replace `version` and keep it; no text means the standard guideline. Return whether anything changed."""
    corpus = Corpus.objects.select_for_update(no_key=True).get(pk=corpus_id)
    text = text.replace("\r\n", "\n").strip() or standard_text()
    is_as_opened = corpus.earlier_guidelines.filter(version=version, text=text).exists()
    if text == guideline_text(corpus) or is_as_opened:
        return False
    if version != corpus.guideline_version:
        raise InputError(
            "The guideline was changed while you wrote; read the new version, then save again to replace it."
        )
    corpus.earlier_guidelines.update_or_create(version=version, defaults={"text": guideline_text(corpus)})
    corpus.guideline = "" if text == standard_text() else text
    corpus.guideline_version += 1
    corpus.save(update_fields=["guideline", "guideline_version"])
    return True
