// Where the expert's attention is, and the drawing that follows from it and from their work.
import { Cards } from "./cards.js";
import { byId } from "./dom.js";
import { Marks } from "./marks.js";
import { PassageText } from "./text.js";
import { isOpen, keyOf } from "./work.js";

/** Sends `drawn` after each drawing, and `linked` with an annotation that has just been made. */
export class Bench extends EventTarget {
  /** The words that are about to be linked. */
  chosen = null;
  /** The key of the annotation whose words the next selection replaces. */
  reselecting = null;
  #activeKey = null;

  constructor(setup, work, actions) {
    super();
    Object.assign(this, { setup, work, actions, text: new PassageText(setup.passage.text) });
    this.marks = new Marks(byId("passage"), this.text);
    this.cards = new Cards(this);
    work.addEventListener("changed", () => this.draw());
  }

  get active() {
    return this.find(this.#activeKey);
  }

  find(key) {
    return this.work.items().find((item) => keyOf(item) === key);
  }

  draw() {
    const items = this.work.items();
    const highlight = (kind, title) => ({ start, end, label }) => ({ start, end, kind, title: title ?? label });
    this.marks.draw([
      ...this.work.others.map(highlight("others", "Marked by another expert")),
      ...items.filter(isOpen).map(highlight("proposed")),
      ...items.filter((item) => item.id).map(highlight("mine")),
      ...items.filter((item) => keyOf(item) === this.#activeKey).map(highlight("active", "")),
      ...[this.chosen].filter(Boolean).map(highlight("chosen", "")),
    ]);
    this.cards.draw(items, this.#activeKey);
    this.dispatchEvent(new Event("drawn"));
  }

  choose(span) {
    this.chosen = span;
    this.draw();
    this.marks.reveal("chosen");
  }

  /** Opens an item's card and puts the focus there or, with no item, on the text. */
  activate(item, { focus = true, reveal = true } = {}) {
    [this.#activeKey, this.chosen, this.reselecting] = [item ? keyOf(item) : null, null, null];
    this.draw();
    if (reveal) this.marks.reveal("active");
    const card = this.cards.elementOf(this.#activeKey);
    if (focus) (card ?? this.marks.element).focus({ preventScroll: true });
    card?.scrollIntoView({ block: "nearest" });
  }

  step(direction) {
    const items = this.work.items();
    const here = items.findIndex((item) => keyOf(item) === this.#activeKey);
    const next = here < 0 ? items.at(direction > 0 ? 0 : -1) : items[here + direction];
    if (next) this.activate(next);
  }

  /** To the next open proposal, going round to any that were passed over; with none left, stay. */
  moveOnFrom(item) {
    const open = this.work.items().filter(isOpen);
    this.activate(open.find(({ start }) => start >= item.start) ?? open[0] ?? item);
  }

  linked(annotation) {
    this.dispatchEvent(new CustomEvent("linked", { detail: annotation }));
    return annotation;
  }
}
