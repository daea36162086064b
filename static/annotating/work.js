// The expert's work on this passage: what the server last said, with the outbox's changes laid over it.
import { alteredBy } from "./change.js";
import { Trouble, get } from "./server.js";
import { overlap, sameSpan } from "./text.js";

const SETTLING = 150; // milliseconds; another tab's changes come in bursts
export const keyOf = (thing) => thing.id ?? `${thing.start}:${thing.end}:${thing.concept}`;
export const isOpen = (item) => !item.id && !item.rejected;

/** Sends `changed` whenever it is to be drawn again. */
export class Work extends EventTarget {
  #setup;
  #outbox;
  #annotations;
  #timer;
  #asked = 0;
  #latest;

  constructor(setup, outbox) {
    super();
    [this.#setup, this.#outbox, this.automatic] = [setup, outbox, setup.automatic];
    this.#take(setup.work);
    outbox.addEventListener("added", (event) => this.#apply(event.detail));
  }

  /** Keeps up with other tabs and devices, and with a page that Back has brought out of a cache. */
  follow() {
    const soon = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.refresh(), SETTLING);
    };
    this.#outbox.addEventListener("stale", () => {
      this.#apply(this.#outbox.waiting());
      soon();
    });
    for (const name of ["pageshow", "focus", "online"]) addEventListener(name, soon);
  }

  /** False if the server could not be asked. */
  refresh() {
    return (this.#latest = this.#ask());
  }

  async #ask() {
    const [asked, version] = [++this.#asked, this.#outbox.version];
    const query = { account: this.#outbox.account, ...(this.automatic && { proposals: 1 }) };
    try {
      const answer = await get(this.#setup.urls.work, query);
      if (asked !== this.#asked) return await this.#latest; // whoever waits for this one wants the answer drawn
      if (version !== this.#outbox.version) return await this.refresh(); // it may lack what was saved meanwhile
      this.#take(answer);
      return true;
    } catch (error) {
      if (!(error instanceof Trouble)) throw error;
      return false;
    }
  }

  /** False if they were wanted and could not be had. */
  async showAutomatic(wanted) {
    this.automatic = wanted;
    if (wanted && !(await this.refresh()) && !this.proposals.length) this.automatic = false;
    this.#apply([]);
    return !wanted || this.automatic;
  }

  annotations() {
    return [...this.#annotations.values()].filter((annotation) => !annotation.removed);
  }

  /** Annotations, and the proposals that none of them answers, in the order of the text. Only annotations have an `id`. */
  items() {
    const own = this.annotations();
    const unanswered = this.automatic ? this.proposals.filter((p) => !own.some((a) => answers(a, p))) : [];
    return [...own, ...unanswered].sort((a, b) => a.start - b.start || b.end - a.end);
  }

  #take({ annotations, proposals, others, reading }) {
    this.#annotations = new Map(annotations.map((annotation) => [annotation.id, annotation]));
    this.others = others.map(([start, end]) => ({ start, end }));
    [this.proposals, this.reading] = [proposals, reading];
    this.#apply(this.#outbox.waiting());
  }

  #apply(changes) {
    for (const change of changes.filter(({ passage }) => passage === this.#setup.passage.id)) {
      const { kind, state } = change;
      if (kind === "annotation") {
        this.#annotations.set(state.id, { ...(this.#annotations.get(state.id) ?? state), ...alteredBy(change) });
      } else if (kind === "rejection") {
        this.proposals = this.proposals.map((p) => (keyOf(p) === keyOf(state) ? { ...p, rejected: state.rejected } : p));
      }
      if (kind === "reading") this.reading = state;
      else if (this.reading.status === "skipped") this.reading = { status: "in_progress", skip_reason: "" };
    }
    this.dispatchEvent(new Event("changed"));
  }
}

export function answers(annotation, proposal) {
  const isItsSource = proposal.suggestion && proposal.suggestion === annotation.suggestion;
  const agrees = annotation.concept === proposal.concept && overlap(annotation, proposal);
  return isItsSource || agrees || sameSpan(annotation, proposal);
}
