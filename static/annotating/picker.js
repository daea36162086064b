// The search that opens beside chosen words.
import { searchConcepts } from "./concepts.js";
import { byId, fill, placeBeside } from "./dom.js";
import { isAnnotation, keyOf } from "./reading.js";
import { ResultList } from "./results.js";
import { edgeMoveOf } from "./selection.js";

const HEIGHT = 400;
const TYPING_PAUSE_MS = 120;
const RETRY_MS = 2500;

export class Picker {
  #element = byId("picker");
  #query = byId("picker-query");
  #namespace = byId("picker-namespace");
  #editor;
  #results;
  #span;
  #item;
  #onChoose;
  #spanBeforeOpening; // the words that the arrow keys had chosen
  #timer;
  #latestSearch = null; // its answer alone counts

  constructor(editor) {
    this.#editor = editor;
    this.#results = new ResultList(editor.setup.urls.concept, (choice) => this.#choose(choice));
    this.#query.addEventListener("input", () => this.#search({ delay: TYPING_PAUSE_MS }));
    this.#namespace.addEventListener("change", () => this.#search());
    this.#element.addEventListener("keydown", (event) => this.#onKey(event));
    this.#element.addEventListener("click", (event) => this.#onClick(event));
    addEventListener("mousedown", (event) => this.#closeIfOutside(event));
    addEventListener("focusin", (event) => this.#closeIfOutside(event));
    addEventListener("scroll", (event) => this.#onScroll(event), true);
    visualViewport.addEventListener("resize", () => this.#place());
  }

  get isOpen() {
    return !this.#element.hidden;
  }

  /** `item` is the annotation or proposal whose concept is to be changed, if any. `onChoose` takes over linking. */
  open(span, item = null, onChoose = null) {
    this.#onChoose = onChoose;
    this.#spanBeforeOpening = this.#editor.chosenSpan;
    this.#editor.activate(item, { focus: false, scroll: false });
    this.#item = item;
    this.#namespace.value = "";
    this.#element.hidden = false;
    this.#setSpan(span);
    // A tablet's keyboard would cover the results.
    const isTouchScreen = matchMedia("(pointer: coarse)").matches;
    (isTouchScreen ? this.#element : this.#query).focus({ preventScroll: true });
  }

  #setSpan({ start, end }) {
    this.#span = this.#editor.text.span(start, end);
    this.#editor.chooseSpan(this.#span);
    this.#query.value = this.#span.text.replace(/\s+/g, " ");
    this.#query.select();
    this.#results.show([]);
    fill(this.#element, { status: "Searching…" });
    this.#place();
    this.#search({ item: this.#item });
  }

  #place() {
    if (this.isOpen) placeBeside(this.#element, this.#editor.highlights.boxesOf(this.#span), { height: HEIGHT });
  }

  /** The concept that `item` has now goes first, so that opening it shows what it means. */
  #search({ delay = 0, item = null } = {}) {
    clearTimeout(this.#timer);
    const search = { isAnswered: false, isConfirmed: false };
    this.#latestSearch = search;
    const ask = async () => {
      const query = this.#query.value;
      const { choices, note, failed } = await searchConcepts(this.#editor, this.#span, query, this.#namespace.value);
      if (search !== this.#latestSearch) return;
      const isFailedRetry = failed && search.isAnswered;
      if (!isFailedRetry) this.#results.show(choices);
      if (item?.concept) this.#results.putFirst(currentChoiceOf(item, choices));
      fill(this.#element, { status: note });
      search.isAnswered = true;
      if (failed) this.#timer = setTimeout(ask, RETRY_MS);
      if (search.isConfirmed) this.#confirm();
    };
    this.#timer = setTimeout(ask, delay);
  }

  /** Enter may come before the results, and then takes the first of them. */
  #confirm() {
    const search = this.#latestSearch;
    search.isConfirmed = !search.isAnswered;
    if (search.isAnswered && this.#results.current) this.#choose(this.#results.current);
  }

  #choose(choice) {
    const editor = this.#editor;
    const span = this.#span;
    const item = this.#item && (editor.find(keyOf(this.#item)) ?? this.#item);
    this.#close();
    if (this.#onChoose) this.#onChoose(choice);
    else if (!item) editor.activate(editor.actions.link(span, choice));
    else if (isAnnotation(item)) editor.activate(editor.actions.relink(item, span, choice));
    else editor.activate(editor.actions.accept(item, { choice, span }));
  }

  #close() {
    clearTimeout(this.#timer);
    this.#latestSearch = null;
    this.#element.hidden = true;
  }

  #closeIfOutside(event) {
    if (!this.isOpen || this.#element.contains(event.target)) return;
    this.#close();
    this.#editor.chooseSpan(null);
  }

  #cancel() {
    this.#close();
    this.#editor.activate(this.#item);
    this.#editor.chooseSpan(this.#spanBeforeOpening);
  }

  #onScroll(event) {
    if (!this.#element.contains(event.target)) this.#place();
  }

  #onKey(event) {
    const isForResults = [this.#query, this.#element].includes(event.target) && !event.isComposing;
    // Once the expert has turned to the words in the box, Shift and an arrow select among those.
    const isUntouched = this.#query.selectionStart === 0 && this.#query.selectionEnd === this.#query.value.length;
    if (event.key === "Escape") this.#cancel();
    else if (isForResults && isUntouched && edgeMoveOf(event)) this.#moveEdge(edgeMoveOf(event));
    else if (isForResults && event.key === "Enter" && !event.repeat) this.#confirm();
    else if (isForResults && event.key === "ArrowDown") this.#results.move(1);
    else if (isForResults && event.key === "ArrowUp") this.#results.move(-1);
    else return;
    event.preventDefault();
  }

  #onClick(event) {
    const button = event.target.closest("button");
    if (!button) return;
    const { command } = button.dataset;
    if (command === "link") this.#confirm();
    else if (command === "noConcept") this.#choose({ concept: "", label: "" });
    else if (command === "quickPick") this.#choose(this.#editor.setup.quick_picks[button.value]);
    else if (command === "close") this.#cancel();
    else if (command === "moveEdge") this.#moveEdge(button.value);
    else if (command === "showRelative") this.#showRelative(button.dataset);
  }

  #moveEdge(move) {
    const [edge, direction] = move.split(" ");
    const span = this.#editor.text.withEdgeMoved(this.#span, edge, Number(direction));
    if (span) this.#setSpan(span);
  }

  #showRelative({ concept, label, relation }) {
    const { current } = this.#results;
    this.#results.putFirst({
      concept,
      label,
      flag: current.flag,
      typo: current.typo,
      broader: relation === "above",
      reason: `${relation} ${current.label}`,
    });
    this.#element.focus();
  }
}

function currentChoiceOf(item, choices) {
  const { concept, label } = item;
  const found = choices.find((choice) => choice.concept === concept);
  const reasons = [isAnnotation(item) ? "your choice" : "suggested", found?.reason];
  return { ...found, concept, label, reason: reasons.filter(Boolean).join("; ") };
}
