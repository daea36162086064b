// The decisions that this browser has made or withdrawn while the page was open, or that were waiting when it opened.
// What the server said before one of them arrived does not know of it.
import { outbox } from "../annotating/outbox.js";
import { sameScope } from "./scopes.js";

/** Sends `changed` when one is made, withdrawn or refused, and `answered` when the server has had one. */
export class OwnDecisions extends EventTarget {
  #corpus;
  #byId = new Map(); // each has its change's `state`, and the time by which it was answered

  constructor(corpus) {
    super();
    this.#corpus = corpus;
    this.#readOutbox();
    outbox.addEventListener("status", () => this.#readOutbox());
  }

  /** Those on a term, oldest first, that the server may not have had when it was asked at `time`. */
  since(time, term) {
    const entries = [...this.#byId.values()].filter((entry) => entry.state.term === term && entry.answeredAt >= time);
    return entries.filter((entry) => !entry.isRefused).map((entry) => entry.state);
  }

  answeredSince(time, term) {
    const isAnswered = ({ answeredAt }) => answeredAt >= time && answeredAt < Infinity;
    return [...this.#byId.values()].some((entry) => entry.state.term === term && isAnswered(entry));
  }

  /** Withdrawn ones too. */
  on(scope) {
    return this.since(0, scope.term).filter((state) => sameScope(state, scope));
  }

  /** A decision that the server would not take counts until the reviewer has chosen what to do with it. */
  hasDecided(scope) {
    const refused = this.#ofThisCorpus(outbox.problems().map(([, problem]) => problem.change));
    return [...this.on(scope), ...refused].some((state) => !state.withdrawn && sameScope(state, scope));
  }

  #ofThisCorpus(changes) {
    return changes.filter(({ kind, corpus }) => kind === "term" && corpus === this.#corpus).map(({ state }) => state);
  }

  #readOutbox() {
    const waiting = new Map(this.#ofThisCorpus(outbox.waiting()).map((state) => [state.id, state]));
    const refused = new Set(outbox.problems().map(([id]) => id));
    const events = new Set();
    for (const [id, state] of waiting) {
      const known = this.#byId.get(id);
      if (known?.answeredAt !== Infinity || known.state.withdrawn !== state.withdrawn) events.add("changed");
      this.#byId.set(id, { state, answeredAt: Infinity });
    }
    for (const [id, entry] of this.#byId) {
      if (entry.answeredAt < Infinity || waiting.has(id)) continue;
      Object.assign(entry, { answeredAt: performance.now(), isRefused: refused.has(id) });
      events.add("answered");
      if (entry.isRefused) events.add("changed");
    }
    for (const name of events) this.dispatchEvent(new Event(name));
  }
}
