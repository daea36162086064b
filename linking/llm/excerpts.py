"""A passage as the model sees it: in windows, and unable to pose as a part of the prompt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from linking.mention import Mention
from linking.prompts import read_prompts

# Windows in bytes, which bound the tokens in any script.
SHORT_WINDOW = 320  # a sentence or two
LONG_WINDOW = 1200  # most paragraphs
LONGEST_NAME = 120
NEIGHBOURING_WORDS = 3
SENTENCE_END = re.compile(r"""(?<=[^\WA-Z]{2}|.[)\]])[.?!;]["”’]?\s+""")
SPACE = re.compile(r"\s+")
UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
QUOTATION_MARK = re.compile('["“”„]')


@dataclass(frozen=True, slots=True)
class Excerpt:
    start: int
    text: str
    year: int | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def shown(self) -> str:
        layout = read_prompts("shared")["dated_excerpt" if self.year else "excerpt"]
        return layout.format(text=inline(self.text), year=self.year)

    def term(self, mention: Mention) -> str:
        """The mention, quoted so that it is plain which words of this excerpt are meant."""
        term = quoted(mention)
        if self.text.count(mention.text) < 2:
            return term
        before = re.split(r"(?<=\s)(?=\S)", self.text[: mention.start - self.start])[-NEIGHBOURING_WORDS:]
        after = re.split(r"(?<=\S)(?=\s)", self.text[mention.end - self.start :])[:NEIGHBOURING_WORDS]
        words = inline("".join([*before, mention.text, *after]), 2 * LONGEST_NAME)
        return read_prompts("shared")["placed_term"].format(term=term, words=words)


def windows(text: str, size: int, year: int | None = None) -> Iterator[Excerpt]:
    """Cut a passage after sentences where possible, else between words. The windows cover it without overlap."""
    start = 0
    while start < len(text):
        room = text[start : start + size].encode(errors="replace")[:size].decode(errors="ignore")
        length = len(room)
        if start + length < len(text):
            breaks = [*SENTENCE_END.finditer(room, length // 4)] or [*SPACE.finditer(room, length // 4)]
            length = breaks[-1].end() if breaks else length
        yield Excerpt(start, text[start : start + length], year)
        start += length


def around(mention: Mention, excerpts: Sequence[Excerpt]) -> Excerpt:
    """The window that holds the mention, or the windows that it straddles."""
    held = [excerpt for excerpt in excerpts if excerpt.start < mention.end and mention.start < excerpt.end]
    return Excerpt(held[0].start, "".join(excerpt.text for excerpt in held), held[0].year)


def quoted(mention: Mention) -> str:
    prompts = read_prompts("shared")
    term = prompts["term"].format(term=inline(mention.text, LONGEST_NAME))
    if mention.query.casefold().split() == mention.text.casefold().split():
        return term
    return prompts["expanded_term"].format(term=term, expansion=inline(mention.query, LONGEST_NAME))


def inline(text: str, limit: int | None = None) -> str:
    """Text on one line and without double quotes, so that it can't end its quotation or start an option."""
    line = QUOTATION_MARK.sub("'", UNPRINTABLE.sub(" ", text)).strip()
    return line if limit is None or len(line) <= limit else line[:limit].rsplit(" ", 1)[0]


def letters(options: Sequence[object]) -> str:
    return ascii_uppercase[: len(options)]


def lettered(question: str, options: Sequence[str]) -> str:
    return "\n".join([question, *(f"{a}. {option}" for a, option in zip(letters(options), options, strict=True))])


def prompt(*parts: str) -> tuple[str, ...]:
    """Parts on lines of their own; empty ones are left out."""
    *shared, question = filter(None, parts)
    return (*(f"{part}\n" for part in shared), question)
