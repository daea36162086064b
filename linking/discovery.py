"""Mentions that no detector found, quoted by the model."""

import re
from collections.abc import Sequence
from dataclasses import replace

from linking.detection.context import ContextReader
from linking.detection.detected import DetectedSpan, SpanSource
from linking.detection.dictionary import DictionaryDetector
from linking.detection.words import TokenizedPassage
from linking.evidence import Evidence
from linking.llm.excerpts import LONG_WINDOW, LONGEST_NAME, Excerpt, inline, prompt, windows
from linking.llm.model import Model
from linking.mention import Mention
from linking.pipeline import Pipeline
from linking.prompts import read_prompts

# No text of the passage enters the grammar; quotes are checked afterwards.
GRAMMAR = r"""root ::= phrase ("\n" phrase){0,5}
phrase ::= [^\x00-\x1f"]{3,70}"""
MOST_TOKENS = 64
MOST_SHOWN = 12  # of the mentions that are found already
PUNCTUATION_AROUND = re.compile(r"^(?:\d+[.)]\s|[\W_])+|[\W_]+$")  # list marks, quotation marks and closing stops
THREE_LETTERS = re.compile(r"[^\W\d]{3}")


class Discovery:
    def __init__(self, model: Model, dictionary_detector: DictionaryDetector) -> None:
        self._model = model
        self._dictionary_detector = dictionary_detector
        self._dictionary = dictionary_detector.dictionary
        self._article = re.compile(rf"^(?:{'|'.join(self._dictionary.lists.articles)})\s+", re.IGNORECASE)

    def find_mentions(self, passage: TokenizedPassage, found: Sequence[Mention], pipeline: Pipeline) -> list[Mention]:
        """The phrases that the model quotes exactly, in whole words, clear of every other mention."""
        taken = [(mention.start, mention.end) for mention in found]
        for excerpt in windows(passage.text, LONG_WINDOW, passage.document.year):
            for phrase in self._quotes(excerpt, found):
                for place in _pattern(phrase).finditer(passage.text):
                    inside = excerpt.start <= place.start() < excerpt.end
                    if inside and not any(start < place.end() and place.start() < end for start, end in taken):
                        taken.append(place.span())
        return [self._mention_at(passage, start, end, pipeline) for start, end in taken[len(found) :]]

    def _quotes(self, excerpt: Excerpt, found: Sequence[Mention]) -> list[str]:
        if not excerpt.text.strip():
            return []
        prompts = read_prompts("shared")["discovery"]
        names = [
            inline(mention.text, LONGEST_NAME) for mention in found if excerpt.start <= mention.start < excerpt.end
        ]
        shown = ", ".join(list(dict.fromkeys(names))[:MOST_SHOWN])
        question = prompts["question"].format(found=shown or prompts["nothing_found"])
        answer = self._model.generate(prompt(prompts["instructions"], excerpt.shown(), question), GRAMMAR, MOST_TOKENS)
        lines = (self._article.sub("", PUNCTUATION_AROUND.sub("", line)) for line in answer.splitlines())
        phrases = [line for line in lines if THREE_LETTERS.search(line) and line.casefold() != prompts["nothing_found"]]
        return sorted(phrases, key=len, reverse=True)

    def _mention_at(self, passage: TokenizedPassage, start: int, end: int, pipeline: Pipeline) -> Mention:
        text = passage.text[start:end]
        first, stop = passage.words_at(start, end) or (0, 0)
        if first == stop or (passage.words[first].start, passage.words[stop - 1].end) != (start, end):
            # The quote cuts through one of the passage's words, so it is split by itself and has no context.
            words = self._dictionary.tokenizer.split(text)
            words = [replace(word, start=word.start + start, end=word.end + start) for word in words]
            passage, first, stop = replace(passage, words=words), 0, len(words)
        if first == stop:
            return Mention(start, end, text, text, source=SpanSource.DISCOVERED)
        span = self._dictionary_detector.look_up(DetectedSpan(first, stop, SpanSource.DISCOVERED), passage.words)
        if not span.entries:
            span = span.with_evidence(Evidence.CHOSEN)
        span = ContextReader(self._dictionary, passage.words).read(span) or span.with_evidence(Evidence.VAGUE_WORD)
        mention = pipeline.rank(pipeline.candidates.find(span, passage))
        return replace(mention, start=start, end=end, text=text, source=SpanSource.DISCOVERED)


def _pattern(phrase: str) -> re.Pattern[str]:
    """The model was shown the text on one line, so any white space may stand between the words."""
    return re.compile(r"(?<!\w)" + r"\s+".join(map(re.escape, phrase.split())) + r"(?![\w\u0300-\u036f])")
