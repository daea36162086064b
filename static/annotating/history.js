// Undo and redo. The steps belong to the tab, so they reach back past "Finish and next".
import { reversed } from "./change.js";
import { stored } from "./shelf.js";

const STEPS_KEPT = 100;

export class History {
  #outbox;
  #key;
  #steps = { undo: [], redo: [] };
  #topic = "";

  /** Without a `key`, the steps end with the page. */
  constructor(outbox, key) {
    [this.#outbox, this.#key] = [outbox, key];
    this.#load();
    addEventListener("pageshow", () => this.#load());
  }

  /** The step that "undo" or "redo" would take. */
  next(direction) {
    return this.#steps[direction].at(-1);
  }

  /** Makes a step's changes. Steps in a row with one `topic` are typing, and are undone as one. */
  perform(step, topic = "") {
    const typed = topic && topic === this.#topic && this.next("undo");
    if (typed) typed.changes[0].state = step.changes[0].state;
    else this.#steps.undo = [...this.#steps.undo, structuredClone(step)].slice(-STEPS_KEPT);
    this.#steps.redo = [];
    this.#send(step.changes, topic);
  }

  travel(direction) {
    const step = this.#steps[direction].pop();
    if (!step) return null;
    this.#steps[direction === "undo" ? "redo" : "undo"].push(step);
    this.#send(direction === "undo" ? step.changes.map(reversed).reverse() : step.changes, "");
    return step;
  }

  #send(changes, topic) {
    this.#topic = topic;
    this.#outbox.add(changes, topic);
    if (this.#key) stored(() => sessionStorage.setItem(this.#key, JSON.stringify(this.#steps)));
  }

  #load() {
    if (this.#key) this.#steps = stored(() => JSON.parse(sessionStorage.getItem(this.#key))) ?? this.#steps;
  }
}
