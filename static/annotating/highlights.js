// The passage on the page: flat <mark> elements that hold only text, as `annotator/web/highlights.py` cuts them.
const DIRECTION_CONTROLS = /([\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]+)/;

export class HighlightedText {
  #text;
  #highlights = [];
  #drawnSignature = "";
  #isPaused = false;

  constructor(element, text) {
    this.element = element;
    this.#text = text;
  }

  /** Drawing under a pressed mouse button would end its selection. */
  pauseDrawing(isPaused) {
    this.#isPaused = isPaused;
    this.draw(this.#highlights);
  }

  /** Each highlight has `start`, `end`, a `kind` that is a class in `web/highlights.css`, and perhaps a `title`. */
  draw(highlights) {
    this.#highlights = highlights;
    const signature = JSON.stringify(highlights);
    if (this.#isPaused || signature === this.#drawnSignature) return;
    this.#drawnSignature = signature;
    const selected = this.selectedSpan();
    const edges = highlights.flatMap(({ start, end }) => [start, end]);
    const cuts = [...new Set([0, this.#text.length, ...edges])].sort((a, b) => a - b);
    const nodes = cuts.slice(1).flatMap((end, index) => {
      const covering = highlights.filter((highlight) => highlight.start < end && end <= highlight.end);
      return this.#nodesFor(cuts[index], end, covering);
    });
    this.element.replaceChildren(...nodes);
    if (selected) {
      getSelection().setBaseAndExtent(...this.#domPosition(selected.start), ...this.#domPosition(selected.end));
    }
  }

  /** The part of the browser's selection that lies in the passage, or null. */
  selectedSpan() {
    const selection = getSelection();
    if (selection.isCollapsed) return null;
    // Firefox cuts a selection into several ranges around what it can't select.
    const first = selection.getRangeAt(0);
    const last = selection.getRangeAt(selection.rangeCount - 1);
    const start = this.#offsetOf(first.startContainer, first.startOffset, false);
    const end = this.#offsetOf(last.endContainer, last.endOffset, true);
    return start < end ? { start, end } : null;
  }

  /** One box for each line, and each <mark>, that the span runs through. */
  boxesOf({ start, end }) {
    const range = new Range();
    range.setStart(...this.#domPosition(start));
    range.setEnd(...this.#domPosition(end));
    return [...range.getClientRects()].filter((box) => box.width > 0);
  }

  wordAt(x, y) {
    const containsPoint = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
    return this.#text.words.find((word) => this.boxesOf(word).some(containsPoint));
  }

  scrollTo(kind, block = "nearest") {
    this.element.querySelector(`mark.${kind}`)?.scrollIntoView({ block });
  }

  #nodesFor(start, end, covering) {
    const nodes = withDirectionControlsHidden(this.#text.slice(start, end));
    if (!covering.length) return nodes;
    const kinds = covering.map(({ kind }) => kind);
    const titles = new Set(covering.map(({ title }) => title).filter(Boolean));
    const element = document.createElement("mark");
    element.classList.add(...kinds);
    element.classList.toggle("several", kinds.filter((kind) => kind === "mine").length > 1);
    element.title = [...titles].join("; ");
    element.dataset.start = start;
    element.dataset.end = end;
    element.append(...nodes);
    return element;
  }

  #offsetOf(node, index, roundUp) {
    const range = new Range();
    range.selectNodeContents(this.element);
    const side = range.comparePoint(node, index);
    if (side < 0) return 0;
    if (side > 0) return this.#text.length;
    range.setEnd(node, index);
    return this.#text.offsetAfter(range.toString().length, roundUp);
  }

  /** The text node, and the index in it, of an offset. */
  #domPosition(offset) {
    let units = this.#text.unitsBefore(offset);
    const walker = document.createTreeWalker(this.element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && units > walker.currentNode.length) {
      units -= walker.currentNode.length;
    }
    return [walker.currentNode, units];
  }
}

function withDirectionControlsHidden(text) {
  return text.split(DIRECTION_CONTROLS).map((piece, index) => {
    const isControl = index % 2 === 1; // `split` puts what it captured between the pieces
    return isControl ? Object.assign(document.createElement("span"), { hidden: true, textContent: piece }) : piece;
  });
}
