"""A text with one person's annotations, as all of INCEpTION's formats give it."""

from bisect import bisect_right
from dataclasses import dataclass, field

from annotator.formats.annotations.utf16 import Utf16Offsets
from annotator.formats.texts.names import storable

DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
# What Nosograph's export writes, and its import knows again.
OUR_PARAGRAPH = "nosograph-line"  # the `divType` of a paragraph whose `id` is a passage's line
CHECKED_PARAGRAPH = "nosograph-checked-tier-line"  # the same, in an export of the checked tier
FURTHER_CONCEPT = "further concept"  # the tag of an annotation that only adds its concept to the one before it

RELATIONS = "relations and events"
CHAIN_LINKS = "links of chains"
OF_WHOLE_DOCUMENTS = "annotations of a whole document"
# Where only sentences are known, a passage ends with the one that reaches this length: about a printed page's half.
PASSAGE_LENGTH = 2_000

Features = dict[str, list[str]]  # by name; any may have several values


@dataclass(frozen=True, slots=True)
class LayerSpan:
    """An annotation of any layer, in code points."""

    layer: str
    start: int
    end: int
    features: Features


@dataclass(slots=True)
class Cas:
    text: str
    spans: list[LayerSpan] = field(default_factory=list)
    document: str = ""  # its name, if the file gives it
    owner: str = ""  # the user whose annotations they are, if the file says
    has_true_spaces: bool = True  # whether what stands between sentences is known
    paragraphs: dict[int, tuple[int, int]] = field(default_factory=dict)  # by line, if Nosograph exported the text
    is_checked: bool = False  # whether Nosograph exported it with the checked tier's links
    left_out: dict[str, int] = field(default_factory=dict)  # as a `Report` words it

    def leave_out(self, what: str, count: int = 1) -> None:
        self.left_out[what] = self.left_out.get(what, 0) + count


class SentenceText:
    """A text from its sentences, for the formats that give only the length of what stood between them.

    One character is taken for a space, and more for the end of a paragraph.
    """

    def __init__(self, sentences: list[tuple[int, str]]) -> None:
        """Each with its offset in the original, in UTF-16 units. An offset that falls begins a new paragraph."""
        is_wrapped = any("\n" in sentence for _, sentence in sentences)
        paragraph_end = "\n\n" if is_wrapped else "\n"
        self._offsets = [offset for offset, _ in sentences]
        self._units = [Utf16Offsets(sentence) for _, sentence in sentences]
        self.starts: list[int] = []  # in `text`
        parts: list[str] = []
        length = paragraph_start = reached = 0
        for (offset, sentence), units in zip(sentences, self._units, strict=True):
            is_same_paragraph = offset - reached in (0, 1) and length - paragraph_start < PASSAGE_LENGTH
            gap = "" if not parts else " " * (offset - reached) if is_same_paragraph else paragraph_end
            if not is_same_paragraph:
                paragraph_start = length
            self.starts.append(length + len(gap))
            parts += [gap, sentence]
            length, reached = length + len(gap) + len(sentence), offset + units.length
        self.text = storable("".join(parts))

    def in_sentence(self, index: int, units: int) -> int:
        """The place in `text` of an offset from that sentence's start."""
        return self.starts[index] + self._units[index].to_code_points(units)

    def in_document(self, units: int) -> int:
        """The place in `text` of an offset in the original."""
        index = max(bisect_right(self._offsets, units) - 1, 0)
        return self.in_sentence(index, units - self._offsets[index])
