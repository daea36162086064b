// Choosing words with the arrow keys.
import { announce } from "./dom.js";
import { overlap } from "./text.js";

export class WordCursor {
  #bench;
  #anchor = -1;
  #head = -1;

  constructor(bench) {
    this.#bench = bench;
  }

  /** `by` is "word" or "line". With `extend`, the choice grows from where it began. */
  move(by, direction, extend) {
    const bench = this.#bench;
    const { words } = bench.text;
    if (!words.length) return;
    const from = bench.chosen ?? bench.active;
    if (from && !(bench.chosen && this.#head >= 0 && overlap(words[this.#head], from))) {
      const ahead = words.findLastIndex((word) => word.start < from.end);
      this.#anchor = this.#head = direction > 0 ? ahead : words.findIndex((word) => word.end > from.start);
    }
    if (this.#head < 0) this.#anchor = this.#head = 0;
    else if (by === "line") this.#head = this.#lineAway(direction);
    else this.#head = Math.max(0, Math.min(this.#head + direction, words.length - 1));
    if (!extend) this.#anchor = this.#head;
    const [first, last] = [Math.min(this.#anchor, this.#head), Math.max(this.#anchor, this.#head)];
    getSelection().removeAllRanges();
    bench.marks.element.focus({ preventScroll: true });
    bench.choose(bench.text.span(words[first].start, words[last].end));
    announce(bench.chosen.text);
  }

  /** The word of the next line, up or down, that is nearest to this one. */
  #lineAway(direction) {
    const { marks, text } = this.#bench;
    const boxOf = (index) => marks.boxesOf(text.words[index])[0];
    const here = boxOf(this.#head);
    const isApart = (a, b) => Math.abs(a.top - b.top) > a.height / 2;
    let best = null;
    for (let index = this.#head + direction; text.words[index]; index += direction) {
      const box = boxOf(index);
      if (!box || !isApart(box, here)) continue;
      if (best && isApart(box, best.box)) break;
      const distance = Math.abs(box.left - here.left);
      if (!best || distance < best.distance) best = { index, box, distance };
    }
    return best?.index ?? this.#head;
  }
}
