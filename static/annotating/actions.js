// What an expert can do, each as one step that can be undone.
import { changeOf, pick, uuid } from "./change.js";
import { announce } from "./dom.js";
import { sameSpan } from "./text.js";
import { answers } from "./work.js";

const BLANK = {
  concept: "", label: "", flag: "none", flag_source: "expert", broader: false, unsure: false, typo: "", comment: "",
  origin: "manual", suggestion: null, removed: true,
};
const SPAN = ["start", "end", "text"];

/** What a search result, or a proposal, sets on the annotation. */
function chosen({ concept, label, flag = "none", broader = false, typo = "" }) {
  return { concept, label, flag, flag_source: flag === "none" ? "expert" : "suggestion", broader, typo };
}

export class Actions {
  #work;
  #history;
  #setup;

  constructor(setup, work, history) {
    [this.#setup, this.#work, this.#history] = [setup, work, history];
    this.release = setup.release;
  }

  /** Returns the new annotation or, if these words already have this concept, the one that says so. */
  link(span, choice, extra = {}) {
    const fields = { ...pick(span, SPAN), ...chosen(choice), ...extra };
    const twin = this.#twinOf(fields);
    if (twin) return twin;
    const change = this.#creation(this.#setup.passage.id, fields);
    this.#perform(`link “${span.text}” to ${choice.label || "no concept"}`, [change]);
    return change.state;
  }

  /** `choice` and `span` are given where the expert changes them; `extra` holds fields that they set. */
  accept(proposal, { choice, span = proposal, extra } = {}) {
    const origin = { origin: proposal.suggestion ? "suggestion" : "hint", suggestion: proposal.suggestion };
    const isAsProposed = !choice || (choice.concept === proposal.concept && sameSpan(span, proposal));
    if (isAsProposed) return this.link(span, proposal, { ...origin, flag_source: "suggestion", ...extra });
    return this.link(span, { ...choice, typo: choice.typo || (sameSpan(span, proposal) ? proposal.typo : "") }, origin);
  }

  reject(proposal, rejected = true) {
    this.#perform(`${rejected ? "reject" : "restore"} “${proposal.text}”`, [this.#rejection(proposal, rejected)]);
  }

  /** A flag or a correction that the annotation has already is about the words, and stays. */
  relink(annotation, span, choice) {
    const { flag, flag_source, typo, ...concept } = chosen(choice);
    const offered = { ...concept, ...(annotation.flag === "none" && { flag, flag_source }), typo: annotation.typo || typo };
    const fields = { ...pick(span, SPAN), ...(choice.concept !== annotation.concept && offered) };
    return this.update(annotation, fields, `link “${span.text}” to ${choice.label || "no concept"}`);
  }

  /** Returns the annotation or, changing nothing, the other one that it would repeat. */
  update(annotation, fields, label, topic) {
    const twin = this.#twinOf({ ...annotation, ...fields });
    if (!twin) this.#perform(label, [changeOf("annotation", this.#setup.passage.id, annotation, fields)], topic);
    return twin ?? annotation;
  }

  /** The proposal that it came from is rejected with it, or it would come straight back. */
  remove(annotation) {
    const sources = this.#work.proposals.filter((p) => p.concept === annotation.concept && answers(annotation, p));
    const removal = changeOf("annotation", this.#setup.passage.id, annotation, { removed: true });
    const rejections = ["suggestion", "hint"].includes(annotation.origin) ? sources.map((p) => this.#rejection(p, true)) : [];
    this.#perform(`remove “${annotation.text}”`, [removal, ...rejections]);
  }

  repeat(annotation, occurrences) {
    const alike = pick(annotation, ["concept", "label", "broader", "unsure"]);
    const ofForm = ({ same_form }) => (same_form ? pick(annotation, ["flag", "flag_source", "typo"]) : {});
    const changes = occurrences.map((occurrence) => ({
      ...this.#creation(occurrence.passage, { ...pick(occurrence, SPAN), ...alike, ...ofForm(occurrence), origin: "repeat" }),
      url: occurrence.url,
    }));
    this.#perform(`link “${annotation.text}” elsewhere`, changes);
  }

  setStatus(status, skip_reason = "") {
    const { id, number } = this.#setup.passage;
    const verb = { finished: "finish", skipped: "skip", in_progress: "reopen" }[status];
    this.#perform(`${verb} passage ${number}`, [changeOf("reading", id, this.#work.reading, { status, skip_reason })]);
  }

  #creation(passage, fields) {
    return changeOf("annotation", passage, { ...BLANK, ...fields, id: uuid() }, { removed: false });
  }

  #rejection(proposal, rejected) {
    return changeOf("rejection", this.#setup.passage.id, pick(proposal, ["start", "end", "concept", "rejected"]), { rejected });
  }

  #twinOf(fields) {
    const twin = this.#work.annotations().find((a) => a.id !== fields.id && sameSpan(a, fields) && a.concept === fields.concept);
    if (twin) announce("You have already linked these words to this concept.");
    return twin;
  }

  #perform(label, changes, topic) {
    const { url } = this.#setup.passage;
    const real = changes.filter(Boolean).map((change) => ({ url, release: this.release, ...change }));
    if (!real.length) return;
    this.#history.perform({ label, url, changes: real }, topic);
    if (!topic) announce(`Done: ${label}.`);
  }
}
