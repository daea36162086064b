// What an expert can do, each as one step that can be undone.
import { makeChange, pick, uuid } from "./change.js";
import { announce } from "./dom.js";
import { filledFrom, flagAndTypoAt } from "./flag-and-typo.js";
import { supersedes, unsetMarks } from "./reading.js";
import { sameSpan } from "./text.js";

// An annotation is made by changing `removed` to false, so that undoing it is a removal.
const NEW_ANNOTATION = {
  concept: "",
  label: "",
  flag: "none",
  flag_source: "expert",
  typo: "",
  comment: "",
  origin: "manual",
  suggestion: null,
  removed: true,
};
const SPAN_FIELDS = ["start", "end", "text"];
const STATUS_VERBS = { finished: "finish", skipped: "skip", in_progress: "reopen" };

/** What a search result or a proposal sets. Of the marks, `broader` alone is about the concept, and comes with it. */
function fieldsSetBy({ concept, label, flag = "none", broader = false, typo = "" }) {
  const flag_source = flag === "none" ? "expert" : "suggestion";
  return { concept, label, flag, flag_source, broader, typo };
}

function linkLabel(span, choice) {
  return `link “${span.text}” to ${choice.label || "no concept"}`;
}

export class Actions {
  /** The digest of the ontology release that the expert last saw. */
  release;
  #passage;
  #marks;
  #reading;
  #undoStack;

  constructor(setup, reading, undoStack) {
    this.release = setup.release;
    this.#passage = setup.passage;
    this.#marks = setup.marks;
    this.#reading = reading;
    this.#undoStack = undoStack;
  }

  /** Returns the new annotation or, if these words already have this concept, the one that says so. */
  link(span, choice, extra = {}) {
    const fields = { ...pick(span, SPAN_FIELDS), ...fieldsSetBy(choice), ...extra };
    const duplicate = this.#reportDuplicate(fields);
    if (duplicate) return duplicate;
    const change = this.#creation(this.#passage.id, fields);
    this.#perform(linkLabel(span, choice), [change]);
    return change.state;
  }

  /** `choice` and `span` are given where the expert changes them; `extra` holds fields that they set. */
  accept(proposal, { choice, span = proposal, extra } = {}) {
    const source = { origin: proposal.suggestion ? "suggestion" : "hint", suggestion: proposal.suggestion };
    const hasSameSpan = sameSpan(span, proposal);
    const isAsProposed = !choice || (choice.concept === proposal.concept && hasSameSpan);
    if (isAsProposed) {
      const marks = pick(proposal, this.#marks);
      return this.link(span, proposal, { ...source, ...marks, flag_source: "suggestion", ...extra });
    }
    const { flag, typo } = filledFrom(flagAndTypoAt(span, proposal), fieldsSetBy(choice));
    return this.link(span, { ...choice, flag, typo }, source);
  }

  reject(proposal) {
    this.#perform(`reject “${proposal.text}”`, [this.#rejection(proposal, true)]);
  }

  restore(proposal) {
    this.#perform(`restore “${proposal.text}”`, [this.#rejection(proposal, false)]);
  }

  /** A flag or a correction that the annotation has already is about the words, and stays. */
  relink(annotation, span, choice) {
    const fields = { ...pick(span, SPAN_FIELDS), ...flagAndTypoAt(span, annotation) };
    const hasNewConcept = choice.concept !== annotation.concept;
    if (hasNewConcept) Object.assign(fields, pick(fieldsSetBy(choice), ["concept", "label", "broader"]));
    if (hasNewConcept || !sameSpan(span, annotation)) Object.assign(fields, filledFrom(choice, fields));
    return this.update(annotation, fields, linkLabel(span, choice));
  }

  moveSpan(annotation, span) {
    const fields = { ...span, ...flagAndTypoAt(span, annotation) };
    return this.update(annotation, fields, `move the span to “${span.text}”`);
  }

  /** Adds to a move the flag and typo that `choice` has for the new words, unless more has been done since. */
  completeMove(moved, choice) {
    const last = this.#undoStack.peek("undo")?.changes.at(-1);
    const isLastStep = last?.state.id === moved.id && "text" in last.before && sameSpan(last.state, moved);
    const change = makeChange("annotation", this.#passage.id, moved, filledFrom(choice, moved));
    if (isLastStep && change) this.#undoStack.extend([{ ...last, ...change }]);
  }

  /** Returns the annotation or, changing nothing, the other one that it would duplicate. */
  update(annotation, fields, label, topic) {
    const duplicate = this.#reportDuplicate({ ...annotation, ...fields });
    if (duplicate) return duplicate;
    this.#perform(label, [makeChange("annotation", this.#passage.id, annotation, fields)], topic);
    return annotation;
  }

  /** The proposal that it came from is rejected with it, or it would come straight back. */
  remove(annotation) {
    const changes = [makeChange("annotation", this.#passage.id, annotation, { removed: true })];
    if (["suggestion", "hint"].includes(annotation.origin)) {
      const isSource = (proposal) => proposal.concept === annotation.concept && supersedes(annotation, proposal);
      const sources = this.#reading.proposals.filter(isSource);
      changes.push(...sources.map((proposal) => this.#rejection(proposal, true)));
    } else if (annotation.origin === "repeat") {
      changes.unshift(this.#rejection({ ...annotation, rejected: false }, true));
    }
    this.#perform(`remove “${annotation.text}”`, changes);
  }

  /** Each occurrence gets the concept and the marks. Only one that is printed alike gets the flag and correction. */
  repeat(annotation, occurrences) {
    const changes = occurrences.map((occurrence) => {
      const copied = ["concept", "label", ...this.#marks];
      if (occurrence.same_form) copied.push("flag", "flag_source", "typo");
      const fields = { ...pick(occurrence, SPAN_FIELDS), ...pick(annotation, copied), origin: "repeat" };
      return { ...this.#creation(occurrence.passage, fields), url: occurrence.url };
    });
    this.#perform(`link “${annotation.text}” elsewhere`, changes);
  }

  setStatus(status, skip_reason = "") {
    const change = makeChange("reading", this.#passage.id, this.#reading.progress, { status, skip_reason });
    this.#perform(`${STATUS_VERBS[status]} passage ${this.#passage.number}`, [change]);
  }

  #creation(passageId, fields) {
    const annotation = { ...NEW_ANNOTATION, ...unsetMarks(this.#marks), ...fields, id: uuid() };
    return makeChange("annotation", passageId, annotation, { removed: false });
  }

  #rejection(proposal, rejected) {
    const current = pick(proposal, ["start", "end", "concept", "rejected"]);
    return makeChange("rejection", this.#passage.id, current, { rejected });
  }

  /** Returns another annotation with this span and concept, if there is one, and tells the expert. */
  #reportDuplicate(fields) {
    const isDuplicate = (other) =>
      other.id !== fields.id && sameSpan(other, fields) && other.concept === fields.concept;
    const duplicate = this.#reading.annotations().find(isDuplicate);
    if (duplicate) announce("You have already linked these words to this concept.");
    return duplicate;
  }

  /** A null among the changes is one that would alter nothing. */
  #perform(label, changesOrNulls, topic) {
    const { url } = this.#passage;
    const changes = changesOrNulls.filter(Boolean).map((change) => ({ url, release: this.release, ...change }));
    if (!changes.length) return;
    this.#undoStack.perform({ label, url, changes }, topic);
    if (!topic) announce(`Done: ${label}.`);
  }
}
