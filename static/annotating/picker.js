// The search that opens beside chosen words.
import { byId, fill } from "./dom.js";
import { findChoices } from "./finder.js";
import { placeBeside } from "./placement.js";
import { Results } from "./results.js";
import { keyOf } from "./work.js";

const HEIGHT = 400;
const TYPING_PAUSE = 120;
const RETRY = 2500;

export class Picker {
  #element = byId("picker");
  #query = byId("picker-query");
  #namespace = byId("picker-namespace");
  #bench;
  #results;
  #span;
  #subject;
  #cursor; // the words that the arrow keys had chosen
  #timer;
  #search = null; // the latest, whose answer alone counts

  constructor(bench) {
    this.#bench = bench;
    this.#results = new Results(bench.setup.urls.concept, (choice) => this.#choose(choice));
    this.#query.addEventListener("input", () => this.#find(TYPING_PAUSE));
    this.#namespace.addEventListener("change", () => this.#find());
    this.#element.addEventListener("keydown", (event) => this.#pressed(event));
    this.#element.addEventListener("click", (event) => this.#clicked(event.target.closest("button")));
    for (const name of ["mousedown", "focusin"]) {
      addEventListener(name, (event) => this.isOpen && !this.#element.contains(event.target) && this.#leave());
    }
    addEventListener("scroll", (event) => this.#element.contains(event.target) || this.#place(), true);
    visualViewport.addEventListener("resize", () => this.#place());
  }

  get isOpen() {
    return !this.#element.hidden;
  }

  /** `subject` is the annotation or proposal whose concept is to be changed, if any. */
  open(span, subject = null) {
    const bench = this.#bench;
    this.#cursor = bench.chosen;
    bench.activate(subject, { focus: false, reveal: false });
    [this.#subject, this.#namespace.value, this.#element.hidden] = [subject, "", false];
    this.#take(span);
    // A tablet's keyboard would cover the answers.
    (matchMedia("(pointer: coarse)").matches ? this.#element : this.#query).focus({ preventScroll: true });
  }

  #take({ start, end }) {
    this.#span = this.#bench.text.span(start, end);
    this.#bench.choose(this.#span);
    this.#query.value = this.#span.text.replace(/\s+/g, " ");
    this.#query.select();
    this.#results.show([]);
    fill(this.#element, { status: "Searching…" });
    this.#place();
    this.#find(0, this.#subject);
  }

  #place() {
    if (this.isOpen) placeBeside(this.#element, this.#bench.marks.boxesOf(this.#span), { height: HEIGHT });
  }

  /** The concept that the subject has now goes first, so that opening it shows what it means. */
  #find(delay = 0, subject = null) {
    clearTimeout(this.#timer);
    const search = { isAnswered: false, isAwaited: false };
    this.#search = search;
    const ask = async () => {
      const { choices, note, failed } = await findChoices(this.#bench, this.#span, this.#query.value, this.#namespace.value);
      if (search !== this.#search) return;
      if (!(failed && search.isAnswered)) this.#results.show(choices);
      if (subject?.concept) this.#results.lead(presentChoice(subject, choices));
      fill(this.#element, { status: note });
      search.isAnswered = true;
      if (failed) this.#timer = setTimeout(ask, RETRY);
      if (search.isAwaited) this.#confirm();
    };
    this.#timer = setTimeout(ask, delay);
  }

  /** Enter may come before the answer, and then takes the first of it. */
  #confirm() {
    this.#search.isAwaited = !this.#search.isAnswered;
    if (this.#search.isAnswered && this.#results.current) this.#choose(this.#results.current);
  }

  #choose(choice) {
    const bench = this.#bench;
    const [span, subject] = [this.#span, this.#subject && (bench.find(keyOf(this.#subject)) ?? this.#subject)];
    this.#close();
    if (!subject) bench.activate(bench.linked(bench.actions.link(span, choice)));
    else if (subject.id) bench.activate(bench.actions.relink(subject, span, choice));
    else bench.moveOnFrom(bench.linked(bench.actions.accept(subject, { choice, span })));
  }

  #close() {
    clearTimeout(this.#timer);
    [this.#search, this.#element.hidden] = [null, true];
  }

  #leave() {
    this.#close();
    this.#bench.choose(null);
  }

  #cancel() {
    this.#close();
    this.#bench.activate(this.#subject);
    this.#bench.choose(this.#cursor);
  }

  #pressed(event) {
    const isFree = [this.#query, this.#element].includes(event.target) && !event.isComposing;
    if (event.key === "Escape") this.#cancel();
    else if (isFree && event.key === "Enter" && !event.repeat) this.#confirm();
    else if (isFree && event.key === "ArrowDown") this.#results.move(1);
    else if (isFree && event.key === "ArrowUp") this.#results.move(-1);
    else return;
    event.preventDefault();
  }

  #clicked(button) {
    if (!button) return;
    const { command, concept, label, relation } = button.dataset;
    if (command === "link") this.#confirm();
    else if (command === "none") this.#choose({ concept: "", label: "" });
    else if (command === "broad") this.#choose(this.#bench.setup.quick_picks[button.value]);
    else if (command === "close") this.#cancel();
    else if (command === "nudge") this.#nudge(...button.value.split(" "));
    else if (command === "browse") this.#browse(concept, label, relation);
  }

  #nudge(edge, direction) {
    const span = this.#bench.text.nudged(this.#span, edge, Number(direction));
    if (span) this.#take(span);
  }

  #browse(concept, label, relation) {
    const { label: from, flag, typo } = this.#results.current;
    this.#results.lead({ concept, label, flag, typo, broader: relation === "above", reason: `${relation} ${from}` });
    this.#element.focus();
  }
}

function presentChoice({ id, concept, label }, choices) {
  const found = choices.find((choice) => choice.concept === concept);
  return { ...found, concept, label, reason: [id ? "your choice" : "suggested", found?.reason].filter(Boolean).join("; ") };
}
