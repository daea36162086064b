// The passage on the page: flat marks with nothing but the text in them, as `annotator/highlights.py` cuts them.
const DIRECTION_CONTROLS = /([\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]+)/;

export class Marks {
  #drawn = "";
  #wanted = [];
  #held = false;

  constructor(element, text) {
    this.element = element;
    this.text = text;
  }

  /** Drawing under a pressed mouse button would end its selection. */
  hold(held) {
    this.#held = held;
    this.draw(this.#wanted);
  }

  /** Each highlight has `start`, `end`, a `kind` that is a class in `web/highlights.css`, and perhaps a `title`. */
  draw(highlights) {
    this.#wanted = highlights;
    const signature = JSON.stringify(highlights);
    if (this.#held || signature === this.#drawn) return;
    this.#drawn = signature;
    const selected = this.selected();
    const edges = highlights.flatMap(({ start, end }) => [start, end]);
    const cuts = [...new Set([0, this.text.length, ...edges])].sort((a, b) => a - b);
    const pieces = cuts.slice(1).map((end, index) => {
      const covering = highlights.filter((highlight) => highlight.start < end && end <= highlight.end);
      return this.#piece(cuts[index], end, covering);
    });
    this.element.replaceChildren(...pieces.flat());
    if (selected) getSelection().setBaseAndExtent(...this.#place(selected.start), ...this.#place(selected.end));
  }

  #piece(start, end, covering) {
    const nodes = this.text.slice(start, end).split(DIRECTION_CONTROLS).map((words, index) =>
      index % 2 ? Object.assign(document.createElement("span"), { hidden: true, textContent: words }) : words);
    if (!covering.length) return nodes;
    const mark = document.createElement("mark");
    const kinds = covering.map(({ kind }) => kind);
    mark.classList.add(...kinds);
    mark.classList.toggle("several", kinds.indexOf("mine") !== kinds.lastIndexOf("mine"));
    mark.title = [...new Set(covering.map(({ title }) => title).filter(Boolean))].join("; ");
    Object.assign(mark.dataset, { start, end });
    mark.append(...nodes);
    return mark;
  }

  /** The part of the browser's selection that lies in the passage, or null. */
  selected() {
    const selection = getSelection();
    if (selection.isCollapsed) return null;
    // Firefox cuts a selection into several ranges around what it can't select.
    const [first, last] = [selection.getRangeAt(0), selection.getRangeAt(selection.rangeCount - 1)];
    const start = this.#offset(first.startContainer, first.startOffset, false);
    const end = this.#offset(last.endContainer, last.endOffset, true);
    return start < end ? { start, end } : null;
  }

  #offset(node, index, roundUp) {
    const range = new Range();
    range.selectNodeContents(this.element);
    const side = range.comparePoint(node, index);
    if (side) return side < 0 ? 0 : this.text.length;
    range.setEnd(node, index);
    return this.text.offsetAfter(range.toString().length, roundUp);
  }

  #place(offset) {
    let units = this.text.unitsBefore(offset);
    const walker = document.createTreeWalker(this.element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && units > walker.currentNode.length) units -= walker.currentNode.length;
    return [walker.currentNode, units];
  }

  /** One box for each line, and each mark, that the span runs through. */
  boxesOf({ start, end }) {
    const range = new Range();
    range.setStart(...this.#place(start));
    range.setEnd(...this.#place(end));
    return [...range.getClientRects()].filter((box) => box.width > 0);
  }

  wordAt(x, y) {
    const holds = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
    return this.text.words.find((word) => this.boxesOf(word).some(holds));
  }

  reveal(kind) {
    this.element.querySelector(`mark.${kind}`)?.scrollIntoView({ block: "nearest" });
  }
}
