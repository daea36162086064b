// The same term elsewhere in the document: counted on its card, and shown when asked for.
import { byId, cloneTemplate, fill, part, pluralize } from "./dom.js";
import { isAnnotation } from "./reading.js";
import { RequestError, get } from "./server.js";
import { sameSpan } from "./text.js";

export class Repeats {
  #dialog = byId("repeats");
  #linkAll = part(this.#dialog, "all");
  #editor;
  #outbox;
  #countedSpans = new Set();
  #lastLinked = null;
  #shownAnnotation;
  #rows = new Map(); // for each occurrence that is shown and not yet linked
  #needsRecount = false;

  constructor(editor, outbox) {
    this.#editor = editor;
    this.#outbox = outbox;
  }

  listen() {
    const editor = this.#editor;
    this.#outbox.addEventListener("added", ({ detail: changes }) => {
      if (changes.some(({ state }) => state.removed)) this.#needsRecount = true;
    });
    this.#outbox.addEventListener("status", () => this.#recount());
    editor.addEventListener("linked", ({ detail: annotation }) => {
      this.#lastLinked = annotation;
      this.#count(annotation);
    });
    editor.addEventListener("drawn", () => {
      const item = editor.activeItem;
      if (isAnnotation(item)) this.#count(item);
    });
    editor.addEventListener("repeats-wanted", ({ detail: item }) => this.#open(item));
    this.#linkAll.onclick = () => this.#link([...this.#rows.keys()]);
    this.#dialog.addEventListener("close", () => editor.activate(editor.activeItem));
  }

  /** For a proposal, the annotation meant is the one just made, from which the focus has moved on. */
  async #open(item) {
    const annotation = isAnnotation(item) ? item : this.#editor.find(this.#lastLinked?.id);
    if (!annotation) return;
    const response = await this.#fetch(annotation, { show: 1 });
    const occurrences = (response?.occurrences ?? []).filter((occurrence) => !this.#isLinkedInOutbox(occurrence));
    const whyEmpty = response ? "There is no other place to offer." : "This needs the server, which can't be reached.";
    this.#shownAnnotation = annotation;
    this.#rows = new Map(occurrences.map((occurrence) => [occurrence, this.#makeRow(occurrence)]));
    part(this.#dialog, "list").replaceChildren(...this.#rows.values());
    fill(this.#dialog, {
      words: annotation.text,
      label: annotation.label || "no suitable concept",
      empty: !occurrences.length && whyEmpty,
      all: occurrences.length > 0 && `Link all ${occurrences.length}`,
    });
    if (!this.#dialog.open) this.#dialog.showModal();
    this.#linkAll.focus();
  }

  #isLinkedInOutbox(occurrence) {
    const isAtOccurrence = ({ passage, state }) =>
      passage === occurrence.passage && isAnnotation(state) && sameSpan(state, occurrence);
    return this.#outbox.waiting().findLast(isAtOccurrence)?.state.removed === false;
  }

  #makeRow(occurrence) {
    const { before, text, after, line } = occurrence;
    const where = occurrence.passage === this.#editor.setup.passage.id ? "this passage" : `line ${line}`;
    const row = fill(cloneTemplate("occurrence-template"), { before, text, after, where });
    part(row, "link").onclick = () => this.#link([occurrence]);
    return row;
  }

  #link(occurrences) {
    this.#editor.actions.repeat(this.#shownAnnotation, occurrences);
    const nextRow = this.#rows.get(occurrences.at(-1)).nextElementSibling;
    for (const occurrence of occurrences) {
      fill(this.#rows.get(occurrence), { link: false, linked: true });
      this.#rows.delete(occurrence);
    }
    this.#showCount(this.#shownAnnotation, this.#rows.size);
    if (!this.#rows.size) {
      this.#dialog.close();
      return;
    }
    fill(this.#dialog, { all: `Link the other ${this.#rows.size}` });
    (nextRow?.querySelector("button:not([hidden])") ?? this.#linkAll).focus();
  }

  async #count(annotation) {
    const key = `${annotation.id} ${annotation.start} ${annotation.end}`;
    if (this.#countedSpans.has(key)) return;
    this.#countedSpans.add(key);
    const response = await this.#fetch(annotation);
    if (response) this.#showCount(annotation, response.count);
  }

  /** A removal frees a place, once the server knows of it. */
  #recount() {
    if (!this.#needsRecount || this.#outbox.waiting().length) return;
    this.#needsRecount = false;
    this.#countedSpans.clear();
    const active = this.#editor.activeItem;
    const annotation = isAnnotation(active) ? active : this.#editor.find(this.#shownAnnotation?.id);
    if (annotation) this.#count(annotation);
  }

  /** A term's count shows on one card only: that where it was last counted. */
  #showCount(annotation, count) {
    const { cards, reading } = this.#editor;
    for (const { id, text } of reading.annotations()) {
      if (text.toLowerCase() === annotation.text.toLowerCase()) cards.repeatLabels.delete(id);
    }
    if (count) cards.repeatLabels.set(annotation.id, `Also in ${pluralize(count, "other place")}`);
    this.#editor.draw();
  }

  /** Null if the server could not be asked. */
  async #fetch({ start, end }, extra) {
    try {
      return await get(this.#editor.setup.urls.repeats, { start, end, ...extra });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      return null;
    }
  }
}
