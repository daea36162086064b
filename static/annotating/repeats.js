// The same term elsewhere in the document: counted on its card, and shown when asked for.
import { byId, cloneTemplate, fill, part, pluralize } from "./dom.js";
import { isAnnotation } from "./reading.js";
import { RequestError, get, whyNeedsServer } from "./server.js";
import { sameSpan } from "./text.js";
import { GLANCE_MS, TooSoon } from "./too-soon.js";

export class Repeats {
  #dialog = byId("repeats");
  #linkTicked = part(this.#dialog, "all");
  #tooSoon = new TooSoon(this.#dialog, GLANCE_MS);
  #editor;
  #outbox;
  #countedSpans = new Set();
  #shownAnnotation;
  #latestOpening;
  #rows = new Map(); // for each occurrence that is shown and not yet linked
  #unlistedCount = 0;
  #needsRecount = false;
  #changesToCount = 0; // how often a link has been made or removed, to know an answer from before the last time

  constructor(editor, outbox) {
    this.#editor = editor;
    this.#outbox = outbox;
  }

  listen() {
    const editor = this.#editor;
    this.#outbox.addEventListener("added", ({ detail: changes }) => {
      if (!changes.some(({ before }) => "removed" in before)) return;
      this.#needsRecount = true;
      this.#changesToCount += 1;
    });
    this.#outbox.addEventListener("status", () => this.#recount());
    editor.addEventListener("drawn", () => {
      if (editor.annotationInHand) this.#count(editor.annotationInHand);
    });
    editor.addEventListener("repeats-wanted", ({ detail: annotation }) => this.#open(annotation));
    this.#linkTicked.onclick = () => {
      this.#link(this.#ticked());
      this.#close();
    };
    this.#dialog.addEventListener("change", () => this.#drawButton());
    this.#dialog.addEventListener("keydown", (event) => this.#onKey(event));
    this.#dialog.addEventListener("close", () => editor.activate(editor.activeItem));
  }

  /** It opens before the answer comes, so that no key pressed meanwhile lands on a card. */
  async #open(annotation) {
    const opening = Symbol();
    this.#latestOpening = opening;
    this.#shownAnnotation = annotation;
    fill(this.#dialog, { words: annotation.text, label: annotation.label || "no suitable concept" });
    this.#show([], "Looking…");
    this.#dialog.showModal();
    this.#dialog.focus();
    await this.#changesSent();
    const { error, count, occurrences } = await this.#fetch(annotation, { concept: annotation.concept, show: 1 });
    if (opening !== this.#latestOpening || !this.#dialog.open) return;
    if (error) {
      this.#show([], whyNeedsServer("This", error));
      return;
    }
    this.#unlistedCount = count - occurrences.length;
    const unlinked = occurrences.filter((occurrence) => !this.#isLinkedInOutbox(occurrence));
    const aboutUnlisted = this.#unlistedCount > 0 && `${this.#unlistedCount} more are listed once these are linked.`;
    this.#show(unlinked, unlinked.length ? aboutUnlisted : "There is no other place to list.");
    this.#tooSoon.start();
    this.#linkTicked.focus();
  }

  /** The server must know what has just been rejected, finished or linked, to say which places to tick. */
  async #changesSent() {
    while (this.#outbox.waiting().length && !this.#outbox.error) {
      await new Promise((resolve) => this.#outbox.addEventListener("status", resolve, { once: true }));
    }
  }

  #isLinkedInOutbox(occurrence) {
    const isAtOccurrence = ({ passage, state }) =>
      passage === occurrence.passage && isAnnotation(state) && sameSpan(state, occurrence);
    return this.#outbox.waiting().findLast(isAtOccurrence)?.state.removed === false;
  }

  #show(occurrences, status) {
    this.#rows = new Map(occurrences.map((occurrence) => [occurrence, this.#makeRow(occurrence)]));
    part(this.#dialog, "list").replaceChildren(...this.#rows.values());
    fill(this.#dialog, { status });
    this.#drawButton();
  }

  #makeRow(occurrence) {
    const { before, text, after, line, doubt } = occurrence;
    const where = occurrence.passage === this.#editor.setup.passage.id ? "this passage" : `line ${line}`;
    const row = fill(cloneTemplate("occurrence-template"), { before, text, after, where, doubt });
    part(row, "tick").checked = !doubt;
    part(row, "link").onclick = () => this.#link([occurrence]);
    return row;
  }

  #ticked() {
    return [...this.#rows.keys()].filter((occurrence) => part(this.#rows.get(occurrence), "tick").checked);
  }

  #drawButton() {
    const count = this.#ticked().length;
    const hasLinkedSome = this.#rows.size < part(this.#dialog, "list").children.length;
    let label = hasLinkedSome ? `Link the other ${count}` : `Link all ${count}`;
    if (count < this.#rows.size) label = count ? `Link the ${count} ticked` : "None is ticked";
    fill(this.#dialog, { all: this.#rows.size > 0 && label });
    this.#linkTicked.disabled = !count;
  }

  #link(occurrences) {
    this.#editor.actions.repeat(this.#shownAnnotation, occurrences);
    const nextRow = this.#rows.get(occurrences.at(-1)).nextElementSibling;
    for (const occurrence of occurrences) {
      const row = fill(this.#rows.get(occurrence), { link: false, linked: true });
      Object.assign(part(row, "tick"), { checked: true, disabled: true });
      this.#rows.delete(occurrence);
    }
    this.#showCount(this.#shownAnnotation, this.#rows.size + this.#unlistedCount);
    if (!this.#rows.size) {
      this.#close();
      return;
    }
    this.#drawButton();
    (nextRow?.querySelector("button:not([hidden])") ?? this.#linkTicked).focus();
  }

  #onKey(event) {
    if (event.key !== "Enter") return;
    if (event.repeat || this.#tooSoon.isOn) event.preventDefault();
    else if (event.target.matches("input")) this.#linkTicked.click();
  }

  /** A second Enter would land on a suggestion. That which was in hand may be among the places now linked. */
  #close() {
    const editor = this.#editor;
    this.#dialog.close();
    if (!editor.activeItem) editor.activateProposalAfter(this.#shownAnnotation);
    if (!isAnnotation(editor.activeItem)) editor.tooSoon.start();
  }

  async #count(annotation) {
    const key = `${annotation.id} ${annotation.start} ${annotation.end}`;
    if (this.#countedSpans.has(key)) return;
    this.#countedSpans.add(key);
    const changesBefore = this.#changesToCount;
    const { error, count } = await this.#fetch(annotation);
    if (!error && changesBefore === this.#changesToCount) this.#showCount(annotation, count);
  }

  /** A link takes a place and a removal frees one, once the server knows of it. */
  #recount() {
    if (!this.#needsRecount || this.#outbox.waiting().length) return;
    this.#needsRecount = false;
    this.#countedSpans.clear();
    const annotation = this.#editor.annotationInHand ?? this.#editor.find(this.#shownAnnotation?.id);
    if (annotation) this.#count(annotation);
  }

  /** A term's count shows on one card only: that where it was last counted. */
  #showCount(annotation, count) {
    const { cards, reading } = this.#editor;
    for (const { id, text } of reading.annotations()) {
      if (id === annotation.id || text.toLowerCase() === annotation.text.toLowerCase()) cards.repeatLabels.delete(id);
    }
    if (count) cards.repeatLabels.set(annotation.id, `Also in ${pluralize(count, "other place")}`);
    this.#editor.draw();
  }

  /** The answer, or else an `error`. */
  async #fetch({ start, end }, extra) {
    try {
      return await get(this.#editor.setup.urls.repeats, { start, end, ...extra });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      return { error };
    }
  }
}
