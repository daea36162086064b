// The search for a concept, which opens beside some words. The annotation page and term review both use it.
import { byId, fill, placeBeside } from "./dom.js";
import { ResultList } from "./results.js";
import { edgeMoveOf } from "./selection.js";

const HEIGHT = 400;
const TYPING_PAUSE_MS = 120;
const RETRY_MS = 2500;

export class Picker {
  #element = byId("picker");
  #query = byId("picker-query");
  #namespace = byId("picker-namespace");
  #quickPicks;
  #results;
  #request;
  #timer;
  #latestSearch = null; // its answer alone counts

  constructor(setup) {
    this.#quickPicks = setup.quick_picks;
    this.#results = new ResultList(setup.urls.concept, (choice) => this.#choose(choice));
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

  /**
   * A request has the `words`; `boxes()`, where they stand; `search(query, namespace)`, which answers as
   * `searchConcepts` does; and any `current` choice. It is told `onChoose(choice)`, `onCancel()` or, if the expert
   * turns to something else, `onLeave()`. With `onMoveEdge(edge, direction)`, it may answer with other words.
   */
  open(request) {
    this.#request = request;
    this.#namespace.value = "";
    this.#element.hidden = false;
    this.#setWords(request.words);
    // A tablet's keyboard would cover the results.
    const isTouchScreen = matchMedia("(pointer: coarse)").matches;
    (isTouchScreen ? this.#element : this.#query).focus({ preventScroll: true });
  }

  #setWords(words) {
    this.#query.value = words.replace(/\s+/g, " ");
    this.#query.select();
    this.#results.show([]);
    fill(this.#element, { status: "Searching…" });
    this.#place();
    this.#search({ current: this.#request.current });
  }

  #place() {
    if (this.isOpen) placeBeside(this.#element, this.#request.boxes(), { height: HEIGHT });
  }

  /** The `current` concept goes first, so that opening the search shows what it means. */
  #search({ delay = 0, current = null } = {}) {
    clearTimeout(this.#timer);
    const search = { isAnswered: false, isConfirmed: false };
    this.#latestSearch = search;
    const ask = async () => {
      const query = this.#query.value;
      const { choices, note, failed } = await this.#request.search(query, this.#namespace.value);
      if (search !== this.#latestSearch) return;
      const isFailedRetry = failed && search.isAnswered;
      if (!isFailedRetry) this.#results.show(choices);
      if (current?.concept) this.#results.putFirst(asFound(current, choices));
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
    this.#close();
    this.#request.onChoose(choice);
  }

  #close() {
    clearTimeout(this.#timer);
    this.#latestSearch = null;
    this.#element.hidden = true;
  }

  #closeIfOutside(event) {
    if (!this.isOpen || this.#element.contains(event.target)) return;
    this.#close();
    this.#request.onLeave?.();
  }

  #cancel() {
    this.#close();
    this.#request.onCancel();
  }

  #onScroll(event) {
    if (!this.#element.contains(event.target)) this.#place();
  }

  #onKey(event) {
    const isForResults = [this.#query, this.#element].includes(event.target) && !event.isComposing;
    // Once the expert has turned to the words in the box, Shift and an arrow select among those.
    const isUntouched = this.#query.selectionStart === 0 && this.#query.selectionEnd === this.#query.value.length;
    const edgeMove = isForResults && isUntouched && this.#request.onMoveEdge && edgeMoveOf(event);
    if (event.key === "Escape") this.#cancel();
    else if (edgeMove) this.#moveEdge(edgeMove);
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
    else if (command === "quickPick") this.#choose(this.#quickPicks[button.value]);
    else if (command === "close") this.#cancel();
    else if (command === "moveEdge") this.#moveEdge(button.value);
    else if (command === "showRelative") this.#showRelative(button.dataset);
  }

  #moveEdge(move) {
    const [edge, direction] = move.split(" ");
    const words = this.#request.onMoveEdge(edge, Number(direction));
    if (words) this.#setWords(words);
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

function asFound({ reason, ...current }, choices) {
  const found = choices.find((choice) => choice.concept === current.concept);
  const reasons = [reason, found?.reason];
  return { ...found, ...current, reason: reasons.filter(Boolean).join("; ") };
}
