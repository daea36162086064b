"""The order of a concordance: odd uses first, among a few typical ones."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from heapq import nlargest, nsmallest
from operator import attrgetter
from typing import NamedTuple

VARIED = 45  # lines that are chosen one by one; the rest are shuffled
TYPICAL_EVERY = 5  # lines, beginning with the first
SAMPLE = 3000  # lines from which they are chosen, which keeps a name of 50,000 quick
POOL = 30  # candidates of each kind
# What a line is worth for showing one of these first. Set by eye on period texts.
COLLOCATION, FORM, DECADE, DOCUMENT = 1.0, 1.5, 1.0, 0.5
DOUBT = 6.0  # times the difference from the name's median confidence

Feature = tuple[str, Hashable]  # its kind and its value


class Use(NamedTuple):
    """An occurrence, with what may set it apart from the others of its name."""

    passage: int
    start: int
    end: int
    text: str
    before: str
    after: str
    flag: str
    confidence: float
    document: int
    year: int  # 0 if its document has none


def varied(uses: Sequence[Use], count: int, small_words: Collection[str], is_dropped: bool = False) -> list[Use]:
    """The first `count` of an order that is the same for every `count`.

    Among a linker's dropped candidates, the odd ones are those of which it was surest.
    """
    shuffled = nsmallest(max(count, SAMPLE), uses, key=_shuffle_key)
    if len(shuffled) < 2:
        return shuffled[:count]
    sample = list(dict.fromkeys([*shuffled[:SAMPLE], *_rare(uses, is_dropped)]))
    chosen = list(_Chooser(sample, small_words, is_dropped).choose(min(count, VARIED)))
    taken = set(chosen)
    rest = [use for use in shuffled[:count] if use not in taken]
    return (chosen + rest)[:count]


def _rare(uses: Sequence[Use], is_dropped: bool) -> list[Use]:
    """Frequent collocations show in any sample. Rare forms and years, and the most doubtful lines, are added to it."""
    rare = (nlargest if is_dropped else nsmallest)(POOL, uses, key=attrgetter("confidence"))
    for field in ("text", "year"):
        one_of_each = dict(zip(map(attrgetter(field), uses), uses, strict=True))
        rare += one_of_each.values()
    return rare


def _shuffle_key(use: Use) -> int:
    """Knuth's multiplicative hash, which is the same in every process."""
    return (use.passage * 2654435761 + use.start * 40503) % 2**32


class _Chooser:
    def __init__(self, uses: list[Use], small_words: Collection[str], is_dropped: bool) -> None:
        self.uses = uses
        self.sign = -1 if is_dropped else 1
        # The sort is stable, so lines that are as doubtful stay shuffled.
        self.by_doubt = sorted(uses, key=attrgetter("confidence"), reverse=is_dropped)
        self.median = self.by_doubt[len(uses) // 2].confidence
        self.small_words = small_words
        self.features: dict[Use, list[Feature]] = {use: [] for use in [*self.by_doubt[:POOL], *uses[: VARIED + POOL]]}
        self.worth: dict[Feature, float] = {}
        forms = Counter(map(attrgetter("text"), uses))
        commonest = forms.most_common(1)[0][0]
        self.common_form = commonest.lower() if commonest.lower() in forms else commonest
        self._find_candidates()

    def choose(self, count: int) -> Iterator[Use]:
        typical = (use for use in self.uses if use in self.features and self._is_typical(use))
        for position in range(min(count, len(self.features))):
            use = next(typical, None) if position % TYPICAL_EVERY == 0 else None
            use = use or max(self.features, key=self._gain)
            for feature in self.features.pop(use):
                self.worth[feature] = 0
            yield use

    def _is_typical(self, use: Use) -> bool:
        """And not in a collocation that has been shown."""
        repeats = any(kind in ("before", "after") and not self.worth[kind, value] for kind, value in self.features[use])
        return use.text == self.common_form and self._doubt(use) <= 0 and not repeats

    def _doubt(self, use: Use) -> float:
        return self.sign * (self.median - use.confidence)

    def _gain(self, use: Use) -> float:
        return sum(self.worth.get(feature, 0) for feature in self.features[use]) + DOUBT * max(self._doubt(use), 0)

    def _find_candidates(self) -> None:
        """Each frequent collocation, form and decade brings its most doubtful line."""
        uses = self.by_doubt
        small_words = self.small_words
        before = {key: _collocation(key.split()[::-1], small_words) for key in {use.before for use in uses}}
        after = {key: _collocation(key.split(), small_words) for key in {use.after for use in uses}}
        kinds: dict[str, tuple[float, list[Hashable]]] = {
            "before": (COLLOCATION, [before[use.before] for use in uses]),
            "after": (COLLOCATION, [after[use.after] for use in uses]),
            # A capital that no sentence or clause explains often belongs to a title.
            "form": (FORM, [(use.text, bool(use.before) and use.text[0].isupper()) for use in uses]),
            "decade": (DECADE, [use.year // 10 for use in uses]),
        }
        counts = {kind: Counter(filter(None, values)) for kind, (_, values) in kinds.items()}
        for kind, (_, values) in kinds.items():
            for value, _ in counts[kind].most_common(POOL):
                self.features.setdefault(uses[values.index(value)], [])
        positions = {id(use): position for position, use in enumerate(uses)}
        for use, features in self.features.items():
            features.append(("document", use.document))
            self.worth["document", use.document] = DOCUMENT
            for kind, (weight, values) in kinds.items():
                if value := values[positions[id(use)]]:
                    features.append((kind, value))
                    frequency = math.log2(1 + counts[kind][value]) if kind in ("before", "after") else 1
                    self.worth[kind, value] = weight * frequency


def _collocation(words: list[str], small_words: Collection[str]) -> str:
    """The nearest word that says something, as "milk" does in "consumption of milk"."""
    for word in words:
        if word not in small_words and not word.isdigit():
            return word
    return ""
