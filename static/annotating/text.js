// A passage's text. Spans count code points, as the server does; only this module knows of UTF-16.
const TRIMMED = /^[\p{P}\p{Z}\p{Cc}\p{Cf}$^`|~<>=]+$/u;
const WORD_CHARACTER = /^[\p{L}\p{N}]/u;
const WORD_JOINER = /['’\u00ad]/;
const BRACKETS = { "(": ")", "[": "]", "{": "}" };

export const sameSpan = (a, b) => a.start === b.start && a.end === b.end;
export const overlaps = (a, b) => a.start < b.end && b.start < a.end;

export class PassageText {
  #codePoints;
  #characters = [];
  words = [];

  constructor(text) {
    this.#codePoints = [...text];
    this.length = this.#codePoints.length;
    let start = 0;
    for (const { segment } of new Intl.Segmenter().segment(text)) {
      const end = start + [...segment].length;
      this.#characters.push({ start, end, text: segment });
      if (WORD_CHARACTER.test(segment)) this.#addToWords(start, end);
      start = end;
    }
  }

  #addToWords(start, end) {
    const last = this.words.at(-1);
    const isAdjacent = last?.end === start;
    const isJoined = last?.end === start - 1 && WORD_JOINER.test(this.#codePoints[last.end]);
    if (isAdjacent || isJoined) last.end = end;
    else this.words.push({ start, end });
  }

  slice(start, end) {
    return this.#codePoints.slice(Math.max(start, 0), end).join("");
  }

  span(start, end) {
    return { start, end, text: this.slice(start, end) };
  }

  unitsBefore(offset) {
    return this.slice(0, offset).length;
  }

  /** The offset after so many UTF-16 units. Half a code point counts only if `roundUp`. */
  offsetAfter(units, roundUp = false) {
    let offset = 0;
    while (units > 0 && offset < this.length) {
      units -= this.#codePoints[offset].length;
      offset++;
    }
    return units < 0 && !roundUp ? offset - 1 : offset;
  }

  /** Whole characters, without spaces and punctuation at the ends, but for a bracket whose partner is inside. */
  trimmed({ start, end }) {
    const touched = this.#characters.filter((character) => overlaps(character, { start, end }));
    let first = touched.findIndex(({ text }) => !TRIMMED.test(text));
    let last = touched.findLastIndex(({ text }) => !TRIMMED.test(text));
    if (first < 0 || start >= end) return null;
    const count = (wanted) => touched.slice(first, last + 1).filter(({ text }) => text === wanted).length;
    for (const [open, close] of Object.entries(BRACKETS)) {
      if (touched[last + 1]?.text === close && count(open) > count(close)) last++;
      if (touched[first - 1]?.text === open && count(close) > count(open)) first--;
    }
    return this.span(touched[first].start, touched[last].end);
  }

  /** The span with its "start" or "end" a word further on (1) or back (-1); null if it can't go there. */
  withEdgeMoved(span, edge, direction) {
    const stops = this.words.map((word) => word[edge]);
    const stop = direction > 0 ? stops.find((at) => at > span[edge]) : stops.findLast((at) => at < span[edge]);
    return stop === undefined ? null : this.trimmed({ ...span, [edge]: stop });
  }
}
