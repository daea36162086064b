// Which name is on the page, and moving between names. The next few are fetched ahead, so a key need not wait.
import { fetchDescription } from "../annotating/concepts.js";
import { announce, byId, fill, showMessage } from "../annotating/dom.js";
import { RequestError } from "../annotating/server.js";
import { GLANCE_MS, TooSoon } from "../annotating/too-soon.js";
import { LinesView } from "./lines-view.js";
import { NameCard } from "./name-card.js";
import { NameQueue } from "./name-queue.js";
import { NameView } from "./name-view.js";
import { beingPrepared, drawNoName, drawProgress, endOfList, failure, isForbidden, loading } from "./no-name.js";
import { OwnDecisions } from "./own-decisions.js";
import { keyOfScope, neighbourCount, sameName, wholeNameOf } from "./scopes.js";

const PREFETCHED = 3; // their lines count as help that was shown, so no more than a quick reviewer needs
const PREFETCH_AFTER_MS = 100; // once the name is painted, since the server may share the browser's processor
const RETRY_MS = 2500;
const PATIENCE_MS = 400; // the last name stays this long, dimmed, so that the page does not flash
const REFRESH_PAUSE_MS = 1000; // the list is asked for at most this often

export class NameSession {
  /** The card that is drawn and can be decided, if any. */
  card = null;
  nameView;
  linesView = new LinesView();
  /** On while a press can't be meant for the name that has just been drawn. */
  tooSoon = new TooSoon(byId("deciding"), GLANCE_MS);
  setup;
  #ownDecisions;
  #queue;
  #cards = new Map();
  #path = []; // the whole name's card, then each part within the one before; the last is drawn, or is on its way
  #earlier = [];
  #move = 0; // counts the moves, so that a slow answer for an earlier one is dropped
  #endMove = null; // the one that reached the end of the list
  #refreshTimer = null;
  #needsDrawing = false;

  constructor(setup) {
    this.setup = setup;
    this.nameView = new NameView(setup.urls.concept);
    this.#ownDecisions = new OwnDecisions(setup.corpus);
    this.#queue = new NameQueue(setup.urls.next, this.#ownDecisions);
    this.#ownDecisions.addEventListener("changed", () => this.drawSoon());
    this.#ownDecisions.addEventListener("answered", () => this.#keepUp());
    addEventListener("focus", () => this.#keepUp());
  }

  /** At the name that the address asks for, or that was open before a reload, or else at the top of the list. */
  start() {
    const first = this.setup.first ?? history.state?.name;
    const filter = this.setup.filter && `?${this.setup.filter}`;
    history.replaceState(null, "", `${this.setup.urls.page}${filter}`);
    if (!first) return this.next();
    this.open(first);
    this.#refreshSoon(0);
  }

  /** `target` is a scope with its `text`, or the words to `add`. The name that was open comes next. */
  open(target, edits = null) {
    const [left] = this.#path;
    const card = this.#cardFor(target);
    if (edits) card.edits = structuredClone(edits);
    if (left?.data && !sameName(left.target, target)) this.#queue.putBack(left.target);
    const isPart = !target.add && neighbourCount(target) > 0;
    const whole = isPart ? this.#cardFor({ ...wholeNameOf(target), text: target.text }) : card;
    if (this.#earlier.at(-1) === whole) this.#earlier.pop();
    return this.#show(isPart ? [whole, card] : [card]);
  }

  /** The part takes over the edits so far, with any `more`. */
  openPart(scope, more = {}) {
    const card = this.#cardFor({ ...scope, text: this.card.data.text });
    const { flags, lines, ...others } = structuredClone(this.card.edits);
    const own = card.edits;
    card.edits = { ...own, ...others, ...more, flags: { ...flags, ...own.flags }, lines: { ...own.lines, ...lines } };
    return this.#show([...this.#path, card]);
  }

  /** Lines that were unticked in it stay so. From a search that found nothing, it returns to the list's names. */
  leavePart() {
    const isEmpty = this.card ? !this.card.total : this.#path[0]?.target.add;
    if (this.#path.length === 1 && isEmpty) return this.next();
    if (this.#path.length < 2) return;
    const [rest, left] = this.#path.slice(-2);
    Object.assign(rest.edits.lines, left.edits.lines);
    this.#show(this.#path.slice(0, -1));
  }

  back() {
    if (this.#path.length > 1) this.leavePart();
    else if (this.#earlier.length) this.open(this.#earlier.at(-1).target);
  }

  /** After a decision: to the rest of the name if any is left, else to the next name. */
  moveOn() {
    const rest = this.#path.slice(0, -1).findLastIndex((card) => !card.data || card.total > 0);
    return rest < 0 ? this.next() : this.#show(this.#path.slice(0, rest + 1));
  }

  async next() {
    if (this.#path[0]?.data) this.#earlier.push(this.#path[0]);
    const move = this.#beginMove([]);
    while (!this.#queue.upcoming(1).length) {
      if (!(await this.#insist(move, () => this.#refresh()))) return;
      if (this.#queue.upcoming(1).length) break;
      const { preparation } = this.#queue.list;
      if (preparation.is_complete) return this.#showEnd();
      this.#showNoName(beingPrepared(preparation));
      await pause(RETRY_MS);
      if (move !== this.#move) return;
    }
    await this.#show([this.#cardFor(this.#queue.upcoming(1)[0])]);
  }

  returnToSkipped() {
    this.#queue.returnToSkipped();
    this.next();
  }

  /** When the present event has been handled, unless it is drawn before that. */
  drawSoon() {
    this.#needsDrawing = true;
    queueMicrotask(() => this.#needsDrawing && this.draw());
  }

  draw() {
    this.#needsDrawing = false;
    const { card } = this;
    byId("back").disabled = this.#path.length < 2 && !this.#earlier.length;
    fill(byId("footer"), { skip: this.#path.length > 0 });
    if (!card) return;
    card.storeEdits();
    this.nameView.draw(card);
    this.linesView.draw(card);
    fill(byId("footer"), { verdicts: card.total > 0 });
  }

  #cardFor(target) {
    const create = () => new NameCard(target, this.setup, this.#ownDecisions);
    if (target.add) return create();
    const key = keyOfScope(target);
    if (!this.#cards.has(key)) this.#cards.set(key, create());
    return this.#cards.get(key);
  }

  #beginMove(path) {
    const move = ++this.#move;
    this.card = null;
    this.#path = path;
    if (path.length && !path[0].target.add) this.#queue.pass(path[0].target);
    byId("name").ariaBusy = "true";
    setTimeout(() => {
      if (move === this.#move && !this.card && !byId("name").hidden) this.#showNoName(loading(path.at(-1)?.target));
    }, PATIENCE_MS);
    this.draw();
    return move;
  }

  async #show(path) {
    const move = this.#beginMove(path);
    const card = path.at(-1);
    const willRetry = !card.target.add; // the server may still be at a search that took too long
    if (!card.data && !(await this.#insist(move, () => card.load(), willRetry))) return;
    this.#cards.set(keyOfScope(card.target), card);
    this.#queue.pass(path[0].target);
    this.card = card;
    this.nameView.formIndex = null;
    byId("no-name").hidden = true;
    Object.assign(byId("name"), { hidden: false, ariaBusy: "false" });
    this.draw();
    this.tooSoon.start();
    // From here on the layout is asked for, so that it is worked out only once.
    for (const scroller of byId("name").querySelectorAll("aside, #concept, #lines-window")) scroller.scrollTop = 0;
    // On a phone, the menus would fill half the window.
    if (document.scrollingElement.scrollHeight > innerHeight) byId("name").scrollIntoView();
    this.focusName();
    history.replaceState({ name: card.target }, "");
    this.#keepCardUp();
    setTimeout(() => this.#prefetch(), PREFETCH_AFTER_MS);
  }

  /** Unless the reviewer has meanwhile begun to type. */
  focusName() {
    if (!document.activeElement.closest("#add-name")) this.nameView.heading.focus({ preventScroll: true });
  }

  #showNoName(parts) {
    drawNoName(parts);
    fill(byId("footer"), { verdicts: false });
  }

  #showEnd() {
    this.#endMove = this.#move;
    const parts = endOfList(this.#queue.list, this.#queue.skipped().length, Boolean(this.setup.filter));
    this.#showNoName(parts);
    announce(parts.heading);
  }

  /** Asks until the server answers, saying meanwhile what is wrong. False if the reviewer has gone elsewhere. */
  async #insist(move, ask, willRetry = true) {
    if (history.state) history.replaceState(null, ""); // a reload must not return to the name that was left
    while (move === this.#move) {
      const error = await errorOf(ask());
      if (move !== this.#move) break;
      if (!error) return true;
      this.#showNoName(failure(error, willRetry));
      if (!willRetry || error.status === 400) break;
      await pause(RETRY_MS);
    }
    return false;
  }

  async #prefetch() {
    for (const name of this.#queue.upcoming(PREFETCHED)) {
      const card = this.#cardFor(name);
      if (card.isOutdated && (await errorOf(card.load()))) return;
      if (card.draft.concept) fetchDescription(this.setup.urls.concept, card.draft.concept);
    }
  }

  #keepUp() {
    this.#keepCardUp();
    this.#refreshSoon(REFRESH_PAUSE_MS);
  }

  async #keepCardUp() {
    const { card } = this;
    while (card && card === this.card && card.isOutdated) {
      if (await errorOf(card.load())) return;
      this.draw();
    }
  }

  #refreshSoon(delay) {
    this.#refreshTimer ??= setTimeout(async () => {
      this.#refreshTimer = null;
      const error = await errorOf(this.#refresh());
      if (error && isForbidden(error)) this.#stopForbidden();
      if (error) return;
      if (this.card) this.#prefetch();
      else if (this.#endMove === this.#move) this.next(); // the list may have grown since it ended
    }, delay);
  }

  async #refresh() {
    await this.#queue.refresh();
    if (this.#queue.list.progress) drawProgress(this.#queue.list);
  }

  /** The names in hand could still be shown, but no decision on them would be taken. */
  async #stopForbidden() {
    const path = this.#path;
    const move = this.#beginMove(path);
    showMessage("");
    if (!(await this.#insist(move, () => this.#refresh()))) return;
    if (path.length) this.#show(path);
    else this.next();
  }
}

function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** The `RequestError` with which a request ends, or null. */
export async function errorOf(request) {
  try {
    await request;
    return null;
  } catch (error) {
    if (error instanceof RequestError) return error;
    throw error;
  }
}
