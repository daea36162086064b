// The same term elsewhere in the document: counted on its card, and shown when asked for.
import { byId, copyOf, counted, fill, part } from "./dom.js";
import { Trouble, get } from "./server.js";
import { sameSpan } from "./text.js";

export class Repeats {
  #dialog = byId("repeats");
  #bench;
  #outbox;
  #counted = new Set();
  #latest = null;
  #annotation;
  #rows = new Map();
  #isUndone = false;

  constructor(bench, outbox) {
    [this.#bench, this.#outbox] = [bench, outbox];
    outbox.addEventListener("added", ({ detail }) => (this.#isUndone ||= detail.some(({ state }) => state.removed)));
    outbox.addEventListener("status", () => this.#countAgain());
    bench.addEventListener("linked", ({ detail }) => this.#count((this.#latest = detail)));
    bench.addEventListener("drawn", () => bench.active?.id && this.#count(bench.active));
    part(this.#dialog, "all").onclick = () => this.#link([...this.#rows.keys()]);
    this.#dialog.addEventListener("close", () => this.#bench.activate(this.#bench.active));
  }

  /** For a proposal, the annotation meant is the one just made, from which the focus has moved on. */
  async open(item) {
    const annotation = item?.id ? item : this.#bench.find(this.#latest?.id);
    if (!annotation) return;
    const answer = await this.#ask(annotation, { show: 1 });
    const occurrences = (answer?.occurrences ?? []).filter((occurrence) => !this.#isLinked(occurrence));
    this.#annotation = annotation;
    this.#rows = new Map(occurrences.map((occurrence) => [occurrence, this.#row(occurrence)]));
    part(this.#dialog, "list").replaceChildren(...this.#rows.values());
    fill(this.#dialog, {
      words: annotation.text,
      label: annotation.label || "no suitable concept",
      empty: !occurrences.length && (answer ? "There is no other place to offer." : "This needs the server, which can't be reached."),
      all: occurrences.length > 0 && `Link all ${occurrences.length}`,
    });
    if (!this.#dialog.open) this.#dialog.showModal();
    part(this.#dialog, "all").focus();
  }

  /** The server may not have heard of it yet. */
  #isLinked(occurrence) {
    const isSame = ({ passage, state }) => passage === occurrence.passage && state.id && sameSpan(state, occurrence);
    return this.#outbox.waiting().findLast(isSame)?.state.removed === false;
  }

  #row(occurrence) {
    const { before, text, after, line } = occurrence;
    const where = occurrence.passage === this.#bench.setup.passage.id ? "this passage" : `line ${line}`;
    const row = fill(copyOf("occurrence-template"), { before, text, after, where });
    part(row, "link").onclick = () => this.#link([occurrence]);
    return row;
  }

  #link(occurrences) {
    this.#bench.actions.repeat(this.#annotation, occurrences);
    const following = this.#rows.get(occurrences.at(-1)).nextElementSibling;
    for (const occurrence of occurrences) {
      fill(this.#rows.get(occurrence), { link: false, linked: true });
      this.#rows.delete(occurrence);
    }
    this.#offer(this.#annotation, this.#rows.size);
    if (!this.#rows.size) return this.#dialog.close();
    fill(this.#dialog, { all: `Link the other ${this.#rows.size}` });
    (following?.querySelector("button:not([hidden])") ?? part(this.#dialog, "all")).focus();
  }

  async #count(annotation) {
    const key = `${annotation.id} ${annotation.start} ${annotation.end}`;
    if (this.#counted.has(key)) return;
    this.#counted.add(key);
    const answer = await this.#ask(annotation);
    if (answer) this.#offer(annotation, answer.count);
  }

  /** A removal frees a place, once the server knows of it. */
  #countAgain() {
    if (!this.#isUndone || this.#outbox.waiting().length) return;
    this.#isUndone = false;
    this.#counted.clear();
    const annotation = this.#bench.active?.id ? this.#bench.active : this.#bench.find(this.#annotation?.id);
    if (annotation) this.#count(annotation);
  }

  /** One offer for a term: that on the card where it was last counted. */
  #offer(annotation, count) {
    const { cards, work } = this.#bench;
    for (const { id, text } of work.annotations()) {
      if (text.toLowerCase() === annotation.text.toLowerCase()) cards.offers.delete(id);
    }
    if (count) cards.offers.set(annotation.id, `Also in ${counted(count, "other place")}`);
    this.#bench.draw();
  }

  async #ask({ start, end }, extra) {
    try {
      return await get(this.#bench.setup.urls.repeats, { start, end, ...extra });
    } catch (error) {
      if (!(error instanceof Trouble)) throw error;
      return null;
    }
  }
}
