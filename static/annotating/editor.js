// Which card is active and which words are chosen, and the drawing that follows from that and from the reading.
import { Cards } from "./cards.js";
import { searchForSpan } from "./concepts.js";
import { byId } from "./dom.js";
import { HighlightedText } from "./highlights.js";
import { isAnnotation, isOpenProposal, keyOf } from "./reading.js";
import { PassageText } from "./text.js";
import { GLANCE_MS, TooSoon } from "./too-soon.js";

function highlight(span, kind, title = "") {
  return { start: span.start, end: span.end, kind, title };
}

/** Sends `drawn` after each drawing. */
export class Editor extends EventTarget {
  /** The words that are about to be linked. */
  chosenSpan = null;
  /** The id of the annotation whose words the next selection replaces. */
  reselectingId = null;
  /** On while the active card is one that the page chose, and the expert has had no time to see. */
  tooSoon = new TooSoon(byId("cards"), GLANCE_MS);
  #activeKey = null;
  #movedOnFromKey = null;

  constructor(setup, reading, actions) {
    super();
    this.setup = setup;
    this.reading = reading;
    this.actions = actions;
    this.text = new PassageText(setup.passage.text);
    this.highlights = new HighlightedText(byId("passage"), this.text);
    this.cards = new Cards(this);
    reading.addEventListener("changed", () => this.draw());
  }

  get activeItem() {
    return this.find(this.#activeKey);
  }

  /** The annotation from which the page has moved on to the active suggestion, if it has. */
  get movedOnFrom() {
    const item = this.find(this.#movedOnFromKey);
    return isAnnotation(item) ? item : null;
  }

  get hasJustMovedOn() {
    return this.tooSoon.isOn && Boolean(this.#movedOnFromKey);
  }

  /** The annotation that the expert is at, or has only just left. */
  get annotationInHand() {
    return isAnnotation(this.activeItem) ? this.activeItem : this.movedOnFrom;
  }

  find(key) {
    return this.reading.items().find((item) => keyOf(item) === key);
  }

  draw() {
    const items = this.reading.items();
    const highlights = [
      ...this.reading.othersSpans.map((span) => highlight(span, "others", "Marked by another expert")),
      ...items.filter(isOpenProposal).map((item) => highlight(item, "proposed", item.label)),
      ...items.filter(isAnnotation).map((item) => highlight(item, "mine", item.label)),
      ...items.filter((item) => keyOf(item) === this.#activeKey).map((item) => highlight(item, "active")),
    ];
    if (this.chosenSpan) highlights.push(highlight(this.chosenSpan, "chosen"));
    this.highlights.draw(highlights);
    this.cards.draw(items, this.#activeKey);
    this.dispatchEvent(new Event("drawn"));
  }

  chooseSpan(span) {
    this.chosenSpan = span;
    this.draw();
    this.highlights.scrollTo("chosen");
  }

  /** Opens an item's card and puts the focus there or, with no item, on the text. */
  activate(item, { focus = true, scroll = true } = {}) {
    const key = item ? keyOf(item) : null;
    if (key !== this.#activeKey) {
      this.#movedOnFromKey = null;
      this.tooSoon.stop();
    }
    this.#activeKey = key;
    this.chosenSpan = null;
    this.reselectingId = null;
    this.draw();
    const card = this.cards.elementOf(this.#activeKey);
    if (focus) (card ?? this.highlights.element).focus({ preventScroll: true });
    if (card) this.cards.scrollTo(card);
    if (scroll) this.highlights.scrollTo("active");
  }

  /** Activates an item that the expert did not choose. `from` is the one that they have just answered. */
  moveOnTo(item, from = null) {
    this.activate(item);
    if (!item || item === from) return;
    this.#movedOnFromKey = from && keyOf(from);
    this.tooSoon.start();
    this.draw();
  }

  /** The next card (1) or the previous one (-1). */
  activateAdjacent(direction) {
    const items = this.reading.items();
    const index = items.findIndex((item) => keyOf(item) === this.#activeKey);
    const firstInDirection = items.at(direction > 0 ? 0 : -1);
    const next = index < 0 ? firstInDirection : items[index + direction];
    if (next) this.activate(next);
  }

  /** The next open proposal, going round to any that were passed over; with none left, the item itself. */
  activateProposalAfter(item) {
    const open = this.reading.items().filter(isOpenProposal);
    this.moveOnTo(open.find(({ start }) => start >= item.start) ?? open[0] ?? item, item);
  }

  /** Gives an annotation other words. If that leaves its flag open, they get what a search for them would set. */
  async moveSpan(annotation, span) {
    const moved = this.find(this.actions.moveSpan(annotation, span).id);
    this.activate(moved);
    const isFlagOpen = moved.id === annotation.id && moved.flag === "none" && moved.flag_source === "suggestion";
    if (!isFlagOpen) return;
    const { choices } = await searchForSpan(this, span, span.text, "");
    const choice = choices.find(({ concept }) => concept === moved.concept);
    if (choice) this.actions.completeMove(moved, choice);
  }
}
