// Undo and redo. The steps belong to the tab, so they reach back past "Finish and next".
import { reversed } from "./change.js";
import { tryStorage } from "./storage.js";

const STEPS_KEPT = 100;
const STORE_AFTER_MS = 200; // writing them all takes some milliseconds, for which the page should not wait

/** A step has a `label`, the `url` of the passage where it was made, and its `changes`. */
export class UndoStack {
  #outbox;
  #storageKey;
  #steps = { undo: [], redo: [] };
  #topic = "";
  #storeTimer = null;

  /** Without a `storageKey`, the steps end with the page. */
  constructor(outbox, storageKey) {
    this.#outbox = outbox;
    this.#storageKey = storageKey;
    this.#load();
    addEventListener("pageshow", ({ persisted }) => persisted && this.#load());
    addEventListener("pagehide", () => this.#storeTimer && this.#store());
  }

  /** The step that "undo" or "redo" would take. */
  peek(direction) {
    return this.#steps[direction].at(-1);
  }

  /** Makes a step's changes. Steps in a row with one `topic` are typing, and are undone as one. */
  perform(step, topic = "") {
    const typingStep = topic && topic === this.#topic && this.peek("undo");
    if (typingStep) typingStep.changes[0].state = step.changes[0].state;
    else this.#steps.undo = [...this.#steps.undo, structuredClone(step)].slice(-STEPS_KEPT);
    this.#steps.redo = [];
    this.#send(step.changes, topic);
  }

  /** Makes changes that are undone with the last step. */
  extend(changes) {
    this.peek("undo").changes.push(...structuredClone(changes));
    this.#send(changes);
  }

  /** Returns the step, or null if there is none. */
  undoOrRedo(direction) {
    const step = this.#steps[direction].pop();
    if (!step) return null;
    if (direction === "undo") {
      this.#steps.redo.push(step);
      this.#send(step.changes.map(reversed).reverse());
    } else {
      this.#steps.undo.push(step);
      this.#send(step.changes);
    }
    return step;
  }

  #send(changes, topic = "") {
    this.#topic = topic;
    this.#outbox.add(changes, topic);
    if (this.#storageKey) this.#storeTimer ??= setTimeout(() => this.#store(), STORE_AFTER_MS);
  }

  #store() {
    clearTimeout(this.#storeTimer);
    this.#storeTimer = null;
    tryStorage(() => sessionStorage.setItem(this.#storageKey, JSON.stringify(this.#steps)));
  }

  #load() {
    if (!this.#storageKey) return;
    this.#steps = tryStorage(() => JSON.parse(sessionStorage.getItem(this.#storageKey))) ?? this.#steps;
  }
}
