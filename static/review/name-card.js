// A name, or a part of one, on its way to a decision: what the server said of it, with this browser's later decisions
// and the reviewer's edits laid over that.
import { pick, uuid } from "../annotating/change.js";
import { outbox } from "../annotating/outbox.js";
import { get } from "../annotating/server.js";
import { tryStorage } from "../annotating/storage.js";
import {
  hasNeighbours,
  keyOfLine,
  keyOfScope,
  neighbourCount,
  printedNeighbours,
  sameName,
  sameScope,
  scopeOf,
} from "./scopes.js";

const FRESH_MS = 60_000; // after this, other reviewers may well have decided it
const LINE_FIELDS = ["passage", "start", "end", "text"];

/** `flags` are by printed form, and `lines` by their keys. Edits may also set `broader` and the span's size. */
const noEdits = () => ({ flags: {}, lines: {} });

export class NameCard {
  /** Its scope and `text`; or only the words to `add`, until it is loaded. */
  target;
  /** The server's answer; null until it is loaded. */
  data = null;
  /** They are saved with the decision. Until then the tab keeps them, also through a reload. */
  edits;
  /** The keys of the lines that have been on the screen. */
  seenLines = new Set();
  #setup;
  #ownDecisions;
  #lines = new Map();
  #limit;
  #askedAt = 0;
  #loading = null;

  constructor(target, setup, ownDecisions) {
    this.target = target;
    this.#setup = setup;
    this.#ownDecisions = ownDecisions;
    this.#limit = setup.lines.first;
    this.edits = tryStorage(() => JSON.parse(sessionStorage.getItem(this.#editsKey))) ?? noEdits();
  }

  get scope() {
    return scopeOf(this.target);
  }

  get isOutdated() {
    const isOld = performance.now() - this.#askedAt > FRESH_MS;
    return !this.data || isOld || this.#ownDecisions.answeredSince(this.#askedAt, this.target.term);
  }

  /** Lines that it has already keep their places. It throws a `RequestError`. */
  load() {
    this.#loading ??= this.#fetch().finally(() => (this.#loading = null));
    return this.#loading;
  }

  get hasMoreLines() {
    return this.lines.length < this.total && this.#limit < this.#setup.lines.most;
  }

  async loadMore() {
    await this.#loading;
    this.#limit = Math.min(this.#limit * 2, this.#setup.lines.most);
    await this.load();
  }

  async #fetch() {
    const askedAt = performance.now();
    const data = await get(this.#setup.urls.name, { ...this.target, limit: this.#limit, account: outbox.account });
    if (data.lines.length === data.total) {
      const present = new Set(data.lines.map(keyOfLine));
      this.#lines = new Map([...this.#lines].filter(([key]) => present.has(key)));
    }
    for (const line of data.lines) this.#lines.set(keyOfLine(line), line);
    this.data = data;
    this.target = { ...data.scope, text: data.text };
    this.#askedAt = askedAt;
  }

  /** This browser's decisions that `data` may lack. */
  get #later() {
    return this.#ownDecisions.since(this.#askedAt, this.target.term).filter((state) => sameName(state, this.target));
  }

  /** Those that stand on the name and its parts, oldest first. */
  get decisions() {
    let decisions = this.data.decisions;
    for (const state of this.#later) {
      const others = decisions.filter(({ id }) => id !== state.id);
      const isReplaced = (each) => each.is_own && sameScope(each, state);
      const overruled = (each) => (sameScope(each, state) ? { ...each, in_force: false } : each);
      const made = { ...state, is_own: true, in_force: true };
      decisions = state.withdrawn ? others : [...others.filter((each) => !isReplaced(each)).map(overruled), made];
    }
    return decisions;
  }

  /** The decision that reaches its lines now, if any. */
  get inForce() {
    const reaches = (each) => each.in_force && sameName(each, this.target) && hasNeighbours(each, this.scope);
    return this.decisions.filter(reaches).sort((a, b) => neighbourCount(a) - neighbourCount(b)).at(-1);
  }

  get decidedParts() {
    const isPart = (each) => sameName(each, this.target) && neighbourCount(each) > neighbourCount(this.scope);
    return this.decisions.filter(isPart);
  }

  /** Those that a decision would reach. An unticked one is among them even if the server has not sent it again. */
  get lines() {
    const edited = Object.entries(this.edits.lines).map(([key, { line }]) => [key, line]);
    const parts = this.decidedParts;
    const isReached = (line) => hasNeighbours(this.scope, line) && !parts.some((part) => hasNeighbours(part, line));
    const lines = new Map([...this.#lines, ...edited.filter(([key]) => !this.#lines.has(key))]);
    return [...lines.values()].filter(isReached);
  }

  get total() {
    if (this.data.lines.length === this.data.total) return this.lines.length;
    const isNew = (part) => !this.data.decisions.some((known) => sameScope(known, part));
    const gone = this.decidedParts.filter((part) => isNew(part) && hasNeighbours(this.scope, part));
    const goneCount = gone.reduce((sum, part) => sum + part.count, 0);
    return Math.max(this.data.total - goneCount, this.lines.length);
  }

  get printed() {
    const [line] = this.lines;
    return line ? printedNeighbours(this.scope, line) : pick(this.scope, ["before", "after"]);
  }

  /** What "right" would make of it: the link in force or else the suggestion, with the reviewer's edits. */
  get draft() {
    return this.#draftWith(this.edits);
  }

  #draftWith(edits) {
    const { suggested, source } = this.scope;
    const asSuggested = { concept: suggested, label: this.data.label, flags: {}, words_before: 0, words_after: 0 };
    const isLinked = this.inForce?.verdict === "link";
    const base = isLinked ? this.inForce : asSuggested;
    return {
      ...pick(base, ["concept", "label"]),
      needsConcept: source === "added" && !isLinked,
      flags: { ...base.flags, ...edits.flags },
      broader: edits.broader ?? base.broader ?? (base.concept === suggested && this.data.broader),
      words_before: edits.words_before ?? base.words_before,
      words_after: edits.words_after ?? base.words_after,
    };
  }

  flagOf(form, { flags } = this.draft) {
    const own = Object.hasOwn(flags, form.form) && flags[form.form];
    return own || (form.is_as_old && flags[""]) || this.#suggestedFlagOf(form);
  }

  /** Those that share the name's flag: "lipomas" shares that of "lipoma", and "lipomata" does not. */
  get formsAsOld() {
    return this.data.forms.filter((form) => form.is_as_old);
  }

  /** A flag that came with the name needs all of its words. */
  #suggestedFlagOf(form) {
    const { words_before, words_after } = this.draft;
    return words_before < 0 || words_after < 0 ? "none" : form.flag;
  }

  /** Null for a ticked line. Else its `concept` and `label`, if any, and whether an earlier decision made it so. */
  exceptionOf(line) {
    const key = keyOfLine(line);
    if (key in this.edits.lines) return this.edits.lines[key].exception;
    return this.#earlierExceptionOf(line);
  }

  #earlierExceptionOf(line) {
    const key = keyOfLine(line);
    const sent = this.#later.filter((state) => !state.withdrawn).flatMap((state) => state.lines);
    const last = sent.findLast((each) => keyOfLine(each) === key) ?? line;
    return last.is_exception ? { concept: last.concept, label: last.label, isEarlier: true } : null;
  }

  setException(line, exception) {
    this.edits.lines[keyOfLine(line)] = { line, exception };
  }

  /** Without a `form`, for all that are as old as the name, also those that only a later text has. */
  setFlag(form, flag) {
    const isSetAlready = (each) => this.flagOf(each) === flag && !each.is_mixed;
    if (form) this.edits.flags[form.form] = flag;
    else if (!this.formsAsOld.every(isSetAlready)) {
      const withOwnFlag = this.formsAsOld.map((each) => each.form).filter((key) => Object.hasOwn(this.draft.flags, key));
      for (const key of ["", ...withOwnFlag]) this.edits.flags[key] = flag;
    }
  }

  /** Not those that were taken back, nor those on lines of a part that has been decided. */
  get hasEdits() {
    const [draft, saved] = [this.draft, this.#draftWith(noEdits())];
    const isFieldChanged = (field) => draft[field] !== saved[field];
    const isFlagChanged = (form) => this.flagOf(form, draft) !== this.flagOf(form, saved);
    const isLineChanged = (line) => this.exceptionOf(line)?.concept !== this.#earlierExceptionOf(line)?.concept;
    return (
      ["broader", "words_before", "words_after"].some(isFieldChanged) ||
      this.data.forms.some(isFlagChanged) ||
      this.lines.some(isLineChanged)
    );
  }

  get #editsKey() {
    return `nosograph:${outbox.account}:review-edits:${this.#setup.corpus}:${keyOfScope(this.target)}`;
  }

  storeEdits() {
    if (this.hasEdits) tryStorage(() => sessionStorage.setItem(this.#editsKey, JSON.stringify(this.edits)));
    else tryStorage(() => sessionStorage.removeItem(this.#editsKey));
  }

  /** Returns those that it had. */
  takeEdits() {
    const { edits } = this;
    this.edits = noEdits();
    this.storeEdits();
    return edits;
  }

  /** The state of a change. `choice` is the picker's, for the printed `form` that was searched for. */
  decision(verdict, choice = null, form = null) {
    const unlinked = { concept: "", label: "", flags: {}, broader: null, words_before: 0, words_after: 0 };
    const own = this.#ownDecisions.on(this.scope).flatMap((state) => [state.id, ...state.seen]);
    const shown = this.data.decisions.filter((each) => sameScope(each, this.scope)).map(({ id }) => id);
    return {
      id: uuid(),
      withdrawn: false,
      ...this.scope,
      text: this.data.text,
      printed: this.printed,
      count: this.total,
      verdict,
      ...(verdict === "link" ? this.#link(choice, form) : unlinked),
      lines: this.#linesSeen(),
      seen: [...new Set([...shown, ...own])],
    };
  }

  /** What is as it was suggested is left unsaid, so that two reviewers who mean the same agree. */
  #link(choice, form) {
    const { draft } = this;
    const { concept, label } = choice ?? draft;
    const flags = { ...draft.flags };
    const isFlagSet = form && [form.form, ""].some((key) => Object.hasOwn(this.edits.flags, key));
    const isFlagOpen = form && !isFlagSet && this.flagOf(form) === "none";
    if (isFlagOpen && choice.flag && choice.flag !== "none") flags[form.form] = choice.flag;
    const isAsSuggested = (each) => flags[""] === this.#suggestedFlagOf(each) && !each.is_mixed;
    if (this.formsAsOld.every(isAsSuggested)) delete flags[""];
    for (const each of this.data.forms) {
      if (flags[each.form] === this.#suggestedFlagOf(each) && !each.is_mixed && !flags[""]) delete flags[each.form];
    }
    const broader = concept === draft.concept ? draft.broader : (this.edits.broader ?? Boolean(choice.broader));
    const suggestedBroader = concept === this.scope.suggested && this.data.broader;
    const span = pick(draft, ["words_before", "words_after"]);
    return { concept, label, flags, broader: broader === suggestedBroader ? null : broader, ...span };
  }

  /** An earlier decision's exception lasts by itself. Sent with another verdict, it would mean the opposite. */
  #linesSeen() {
    const wasSeen = (line) => this.seenLines.has(keyOfLine(line)) || keyOfLine(line) in this.edits.lines;
    return this.lines
      .filter((line) => wasSeen(line) && !this.exceptionOf(line)?.isEarlier)
      .map((line) => {
        const exception = this.exceptionOf(line);
        const { concept = "", label = "" } = exception ?? {};
        return { ...pick(line, LINE_FIELDS), is_exception: Boolean(exception), concept, label };
      });
  }
}
