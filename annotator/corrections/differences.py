"""The words that a correction takes out and puts in, for a reader to see."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from rapidfuzz.distance import Indel

CONTEXT_WORDS = 8
PARAGRAPH_MARK = " ¶ "
WORD_AND_SPACE = re.compile(r"\S+\s*|\s+")


class Difference(NamedTuple):
    numbers: list[int]  # of the old passages; none for one that is added
    parts: list[tuple[str, str]]  # each "same", "del" or "ins", with its text


class OldPassage(NamedTuple):
    number: int
    text: str
    targets: Sequence[int]


def differences(old: Sequence[OldPassage], new: Mapping[int, str]) -> Iterator[Difference]:
    """One for each set of passages that are made of one another. Both are in the order of their text."""
    groups: list[tuple[list[OldPassage], set[int]]] = []
    for passage in old:
        if groups and groups[-1][1].intersection(passage.targets):
            groups[-1][0].append(passage)
            groups[-1][1].update(passage.targets)
        else:
            groups.append(([passage], set(passage.targets)))
    order = {target: index for index, target in enumerate(new)}
    for passages, targets in groups:
        before = PARAGRAPH_MARK.join(passage.text for passage in passages)
        after = PARAGRAPH_MARK.join(new[target] for target in sorted(targets, key=order.__getitem__))
        yield Difference([passage.number for passage in passages], _parts(before, after))
    used = {target for _, targets in groups for target in targets}
    yield from (Difference([], [("ins", text)]) for target, text in new.items() if target not in used)


def _parts(before: str, after: str) -> list[tuple[str, str]]:
    old, new = WORD_AND_SPACE.findall(before), WORD_AND_SPACE.findall(after)
    edits = Indel.opcodes([word.strip() for word in old], [word.strip() for word in new])
    parts = []
    for is_same, run in groupby(edits.as_list(), key=lambda edit: edit[0] == "equal"):
        steps = list(run)
        old_words, new_words = old[steps[0][1] : steps[-1][2]], new[steps[0][3] : steps[-1][4]]
        if is_same:
            parts.append(("same", _shortened(new_words)))
        else:
            parts += filter(itemgetter(1), [("del", "".join(old_words)), ("ins", "".join(new_words))])
    return parts


def _shortened(words: Sequence[str]) -> str:
    if len(words) <= 3 * CONTEXT_WORDS:
        return "".join(words)
    return "".join([*words[:CONTEXT_WORDS], "… ", *words[-CONTEXT_WORDS:]])
