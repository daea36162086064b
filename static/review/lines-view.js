// Draws a name's lines, aligned on the word, and notes which of them the reviewer has had on the screen.
import { byId, cloneTemplate, fill, part } from "../annotating/dom.js";
import { describeException, formatCount } from "./name-wording.js";
import { keyOfLine, spanOf, wordsOf } from "./scopes.js";

const SEEN_AFTER_MS = 150; // a line that only flew past was not seen

export class LinesView {
  #list = byId("lines");
  #window = byId("lines-window");
  #card = null;
  #rows = new Map(); // by the line's key: the `line`, its `element`, and when it was added
  #activeKey = null;
  #timer;

  constructor() {
    addEventListener("scroll", () => this.#noteSeenSoon(), true);
    addEventListener("resize", () => this.#noteSeenSoon());
    for (const name of ["focusin", "pointerdown"]) {
      this.#list.addEventListener(name, ({ target }) => this.#activate(target.closest("li")?.dataset.key));
    }
  }

  /** The line that the reviewer has turned to, if any. */
  get activeLine() {
    return this.#rows.get(this.#activeKey)?.line;
  }

  lineAt(element) {
    return this.#rows.get(element.closest("#lines > li")?.dataset.key)?.line;
  }

  elementOf(line) {
    return this.#rows.get(keyOfLine(line)).element;
  }

  /** Rows that are there already stay, with the focus. */
  draw(card) {
    if (card !== this.#card) this.#clear();
    this.#card = card;
    const lines = new Map(card.lines.map((line) => [keyOfLine(line), line]));
    for (const [key, { element }] of this.#rows) {
      if (lines.has(key)) continue;
      element.remove();
      this.#rows.delete(key);
    }
    const { draft } = card;
    for (const [key, line] of lines) {
      if (!this.#rows.has(key)) this.#addRow(key, line);
      Object.assign(this.#rows.get(key), { line });
      drawRow(this.elementOf(line), line, card, draft);
    }
    const shown = lines.size < card.total && `${formatCount(lines.size)} of ${formatCount(card.total)} lines`;
    fill(this.#window, { more: card.hasMoreLines, shown });
    this.#noteSeenSoon();
  }

  /** False at either end. */
  move(direction) {
    const keys = [...this.#rows.keys()];
    const key = keys[this.activeLine ? keys.indexOf(this.#activeKey) + direction : 0];
    if (!key) return false;
    const { element } = this.#rows.get(key);
    this.#activate(key);
    part(element, "tick").focus({ preventScroll: true });
    element.scrollIntoView({ block: "nearest" });
    return true;
  }

  noteSeen() {
    const frame = this.#window.getBoundingClientRect();
    const top = Math.max(frame.top, 0);
    const bottom = Math.min(frame.bottom, innerHeight, byId("footer").getBoundingClientRect().top);
    for (const [key, { element, addedAt }] of this.#rows) {
      const box = element.querySelector(".line-text").getBoundingClientRect();
      const isInView = box.height > 0 && box.top >= top - 1 && box.bottom <= bottom + 1;
      if (isInView && performance.now() - addedAt >= SEEN_AFTER_MS) this.#card.seenLines.add(key);
    }
  }

  #noteSeenSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.noteSeen(), SEEN_AFTER_MS + 10);
  }

  #clear() {
    this.#list.replaceChildren();
    this.#rows.clear();
    this.#activeKey = null;
  }

  #addRow(key, line) {
    const element = fill(cloneTemplate("line-template"), { year: line.year && String(line.year), source: line.source });
    element.dataset.key = key;
    element.querySelector(".where").title = `${line.source}: see the passage and its scan (V)`;
    part(element, "tick").ariaLabel = `The decision holds for: ${line.pieces.join("")}`;
    const pieces = line.pieces.map((textContent) => Object.assign(document.createElement("span"), { textContent }));
    for (const [side, edges] of [["before", line.starts], ["after", line.ends]]) {
      for (let count = 1; count in edges; count++) {
        Object.assign(pieces[edges[count]].dataset, { command: "splitAt", side, count });
        pieces[edges[count]].title = "Decide the lines with this neighbour apart";
      }
    }
    part(element, "left").append(...pieces.slice(0, line.starts[0]));
    part(element, "right").append(...pieces.slice(line.starts[0]));
    this.#list.append(element);
    this.#rows.set(key, { line, element, addedAt: performance.now() });
  }

  #activate(key) {
    this.#rows.get(this.#activeKey)?.element.classList.remove("active");
    this.#activeKey = key;
    this.#rows.get(key)?.element.classList.add("active");
  }
}

function drawRow(element, line, card, draft) {
  const exception = card.exceptionOf(line);
  const span = exception ? spanOf(line) : spanOf(line, draft.words_before, draft.words_after);
  const shared = spanOf(line, wordsOf(card.scope.before).length, wordsOf(card.scope.after).length);
  element.querySelectorAll(".left > span > span, .right > span").forEach((piece, index) => {
    piece.classList.toggle("in-span", span.first <= index && index <= span.last);
    piece.classList.toggle("shared", shared.first <= index && index <= shared.last);
  });
  element.classList.toggle("unticked", Boolean(exception));
  element.classList.toggle("relinked", Boolean(exception?.concept));
  part(element, "tick").checked = !exception;
  fill(element, { exception: Boolean(exception), fate: exception && describeException(card, exception) });
}
