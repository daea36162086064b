"""Mentions that no detector found, quoted by the model."""

import re
from collections.abc import Sequence

from linking.llm.excerpts import LONG_WINDOW, LONGEST_NAME, Excerpt, inline, prompt, windows
from linking.llm.model import Model
from linking.mention import Mention
from linking.prompts import wording

# No text of the passage enters the grammar; quotes are checked afterwards.
GRAMMAR = r"""root ::= phrase ("\n" phrase){0,5}
phrase ::= [^\x00-\x1f"]{3,70}"""
LIMIT = 64
MOST_FOUND = 12
ARTICLE = re.compile(r"^(?:the|an?)\s+", re.IGNORECASE)
ORNAMENT = re.compile(r"^(?:\d+[.)]\s|[\W_])+|[\W_]+$")  # list marks, quotation marks and closing punctuation


def discover(model: Model, text: str, year: int | None, detected: Sequence[Mention]) -> list[tuple[int, int]]:
    """The spans of the phrases that the model quotes exactly, in whole words, clear of every other mention."""
    taken = [(mention.start, mention.end) for mention in detected]
    for excerpt in windows(text, LONG_WINDOW, year):
        for phrase in _quotes(model, excerpt, detected):
            for place in _pattern(phrase).finditer(text):
                inside = excerpt.start <= place.start() < excerpt.end
                if inside and not any(start < place.end() and place.start() < end for start, end in taken):
                    taken.append(place.span())
    return sorted(taken[len(detected) :])


def _quotes(model: Model, excerpt: Excerpt, detected: Sequence[Mention]) -> list[str]:
    if not excerpt.text.strip():
        return []
    words = wording("shared")["discovery"]
    found = dict.fromkeys(inline(m.text, LONGEST_NAME) for m in detected if excerpt.start <= m.start < excerpt.end)
    question = words["question"].format(found=", ".join([*found][:MOST_FOUND]) or words["nothing_found"])
    answer = model.write(prompt(words["instructions"], excerpt.shown(), question), GRAMMAR, LIMIT)
    phrases = (ARTICLE.sub("", ORNAMENT.sub("", line)) for line in answer.splitlines())
    named = [p for p in phrases if re.search(r"[^\W\d]{3}", p) and p.casefold() != words["nothing_found"]]
    return sorted(named, key=len, reverse=True)


def _pattern(phrase: str) -> re.Pattern[str]:
    """The model was shown the text on one line, so any white space may stand between the words."""
    return re.compile(r"(?<!\w)" + r"\s+".join(map(re.escape, phrase.split())) + r"(?![\w\u0300-\u036f])")
