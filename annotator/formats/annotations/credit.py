"""Whom a dataset's card names, and how it is cited."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from annotator.formats.annotations.header import Header

# BibTeX counts a brace even after a backslash, so braces go by name.
LATEX = {character: f"\\{character}" for character in "&%$#_"} | {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
}
# What BibTeX would take for several people, for "et al." or for a mistake.
NOT_A_PLAIN_NAME = re.compile(r"\band\b|^others$|,.*,|^,|,$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Volunteers:
    """Those with work in an export who chose to be named."""

    names: tuple[str, ...] = ()  # alphabetical, since any other order might match that of the pseudonyms
    only_reader: str = ""  # one of the names, if nobody else has read a passage
    only_reviewer: str = ""  # one of the names, if nobody else has decided a name


def authors_of(header: Header) -> list[str]:
    """In the order that the leads gave, each once."""
    lines = (_one_line(line) for corpus in header.corpora for line in corpus.authors.splitlines())
    return list(dict.fromkeys(filter(None, lines)))


def acknowledgements_of(header: Header) -> list[str]:
    """The leads' own paragraphs."""
    paragraphs = (each for corpus in header.corpora for each in re.split(r"\n\s*\n", corpus.acknowledgements))
    return list(dict.fromkeys(filter(None, map(_one_line, paragraphs))))


def alphabetical(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names, key=lambda name: (unicodedata.normalize("NFKD", name).casefold(), name)))


def bibtex(title: str, authors: Sequence[str], year: int, version: str) -> str:
    fields = {
        "author": " and ".join(map(_bibtex_name, authors)),
        "title": f"{{{_latex(title)}}}",  # the inner braces keep its capitals
        "year": str(year),
        "note": f"Dataset, version {_latex(version)}",
    }
    words = re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower())
    key = "_".join([*(words[:4] or ["dataset"]), str(year)])
    lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
    return "\n".join([f"@misc{{{key},", *lines, "}"])


def _bibtex_name(name: str) -> str:
    return f"{{{_latex(name)}}}" if NOT_A_PLAIN_NAME.search(name) else _latex(name)


def _latex(text: str) -> str:
    return "".join(LATEX.get(character, character) for character in _one_line(text))


def _one_line(text: str) -> str:
    return " ".join(text.split())
