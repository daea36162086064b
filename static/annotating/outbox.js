// Every change waits here, in the browser's storage, until the server has answered for it.
// Any tab of the same account may send it, oldest first; the server knows a second copy by its id.
import { uuid } from "./change.js";
import { isSettledBy, problemFrom } from "./problems.js";
import { RequestError, changesUrl, post } from "./server.js";
import { RecordStore } from "./storage.js";

const BATCH_SIZE = 10;
const TYPING_PAUSE_MS = 700; // typing is sent after a pause this long
const AMEND_MARGIN_MS = 200; // and is no longer amended this long before another tab may send it
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 4000;
const OTHER_TAB_WAIT_MS = 3000;

/**
 * Events: `added` with the changes; `answered` with a change and its result; `stale` when the page may differ from the
 * server; `status` after anything.
 */
class Outbox extends EventTarget {
  account = document.body.dataset.user;
  /** The `RequestError` of the last attempt to send, if it failed. */
  error = null;
  /** Goes up whenever something may have reached the server. */
  version = 0;
  #waiting = new RecordStore(`nosograph:${this.account}:outbox:`);
  #problems = new RecordStore(`nosograph:${this.account}:problem:`);
  #typing = null;
  #isSending = false;
  #retryDelay = FIRST_RETRY_MS;
  #timer;

  constructor() {
    super();
    addEventListener("storage", (event) => this.#onOtherTabWrite(event.key));
    for (const name of ["online", "focus", "pageshow"]) {
      addEventListener(name, () => this.#send());
    }
    addEventListener("pagehide", () => this.#sendOnLeaving());
    addEventListener("beforeunload", (event) => {
      if (!this.isPersistent) event.preventDefault();
    });
  }

  get isPersistent() {
    return this.#waiting.isPersistent && this.#problems.isPersistent;
  }

  waiting() {
    return this.#waiting.entries().map(([, change]) => change);
  }

  /** What the server would not take, with its answer. Each stays until the expert has decided. */
  problems() {
    return this.#problems.entries();
  }

  /** Changes that share a `topic` are keystrokes in one field: each is stored at once, and they are sent as one. */
  add(changes, topic = "") {
    const typing = this.#typing;
    const earlier = topic && typing?.topic === topic && this.#waiting.get(typing.key);
    const hold = topic ? Date.now() + TYPING_PAUSE_MS : 0;
    if (earlier && Date.now() < earlier.hold - AMEND_MARGIN_MS) {
      this.#waiting.put(typing.key, { ...earlier, state: changes[0].state, hold });
    } else {
      this.#stopTyping();
      // The clock may have been put back since the last change.
      const lastOrder = parseInt(this.#waiting.keys().at(-1) ?? 0, 10);
      let order = Math.max(Date.now(), lastOrder + 1);
      for (const change of changes) {
        const id = uuid();
        const key = `${String(order++).padStart(15, "0")}:${id}`;
        this.#waiting.put(key, { ...change, id, hold });
        this.#typing = topic ? { topic, key } : null;
      }
    }
    this.#emit("added", changes);
    this.#emit("status");
    this.#send();
  }

  /** Drops a problem, and sends any `changes` in its place. */
  resolveProblem(key, changes = []) {
    if (changes.length) this.add(changes);
    this.#problems.remove(key);
    this.#emit("status");
  }

  #stopTyping() {
    const change = this.#typing && this.#waiting.get(this.#typing.key);
    if (change) this.#waiting.put(this.#typing.key, { ...change, hold: 0 });
    this.#typing = null;
  }

  #dueEntries() {
    const entries = this.#waiting.entries().slice(0, BATCH_SIZE);
    const isHeld = ([, { hold }]) => hold > Date.now() && hold <= Date.now() + TYPING_PAUSE_MS;
    const firstHeld = entries.findIndex(isHeld);
    return firstHeld < 0 ? entries : entries.slice(0, firstHeld);
  }

  #post(entries, keepalive = false) {
    const changes = entries.map(([, change]) => change);
    return post(changesUrl, { account: this.account, changes }, { keepalive });
  }

  async #send() {
    if (this.#isSending) return;
    const entries = this.#dueEntries();
    if (!entries.length) return this.#sendIn(AMEND_MARGIN_MS);
    this.#isSending = true;
    try {
      const { results } = await this.#post(entries);
      entries.forEach(([key, change], index) => this.#applyResult(key, change, results[index]));
      this.error = null;
      this.#retryDelay = FIRST_RETRY_MS;
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      this.error = error;
      this.#retryDelay = Math.min(this.#retryDelay * 2, LONGEST_RETRY_MS);
    } finally {
      this.#isSending = false;
      this.#sendIn(this.error ? this.#retryDelay : 0);
      this.#emit("status");
    }
  }

  #sendIn(delay) {
    clearTimeout(this.#timer);
    if (this.#waiting.keys().length) this.#timer = setTimeout(() => this.#send(), delay);
    else this.error = null;
  }

  /** No answer will arrive, so the changes stay, and the next page sends them again. */
  #sendOnLeaving() {
    this.#stopTyping();
    const entries = this.#dueEntries();
    if (entries.length) this.#post(entries, true).catch(() => {});
  }

  #applyResult(key, change, result) {
    this.version++;
    if (!this.#waiting.get(key)) return; // another tab had the answer first
    const subject = result.state?.id ?? change.state.id ?? change.id;
    const earlier = this.#problems.get(subject);
    if (result.outcome !== "saved") this.#problems.put(subject, problemFrom(change, result, earlier));
    else if (earlier && isSettledBy(earlier, change, result.state)) this.#problems.remove(subject);
    this.#waiting.remove(key);
    this.#emit("answered", { change, result });
    const differs = ([name, value]) =>
      name in change.state && JSON.stringify(value) !== JSON.stringify(change.state[name]);
    const isSavedAsSent = result.outcome === "saved" && !Object.entries(result.state).some(differs);
    const isInCorrectedPassage = result.passage !== undefined;
    if (!isSavedAsSent || isInCorrectedPassage) this.#emit("stale");
  }

  #onOtherTabWrite(key) {
    if (!this.#waiting.owns(key) && !this.#problems.owns(key)) return;
    this.version++;
    this.#sendIn(OTHER_TAB_WAIT_MS);
    this.#emit("stale");
    this.#emit("status");
  }

  #emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

export const outbox = new Outbox();
