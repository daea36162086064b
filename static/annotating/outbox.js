// Every change waits here, in the browser's storage, until the server has answered for it.
// Any tab of the same account may send it, oldest first; the server knows a second copy by its id.
import { uuid } from "./change.js";
import { Trouble, changesUrl, post } from "./server.js";
import { Shelf } from "./shelf.js";

const BATCH = 10;
const PAUSE = 700; // typing is sent after a pause of this many milliseconds
const MARGIN = 200; // and is no longer amended this long before another tab may send it
const FIRST_RETRY = 500;
const LAST_RETRY = 4000;
const OTHER_TABS_TURN = 3000;

/** Events: `added` with the changes; `stale` when the page may differ from the server; `status` after anything. */
class Outbox extends EventTarget {
  account = document.body.dataset.user;
  trouble = "";
  troubleDetail = "";
  /** Goes up whenever something may have reached the server. */
  version = 0;
  #waiting = new Shelf(`nosograph:${this.account}:outbox:`);
  #problems = new Shelf(`nosograph:${this.account}:problem:`);
  #typing = null;
  #sending = false;
  #retry = FIRST_RETRY;
  #timer;

  constructor() {
    super();
    addEventListener("storage", (event) => this.#heardOfAnotherTab(event.key));
    for (const name of ["online", "focus", "pageshow"]) addEventListener(name, () => this.#send());
    addEventListener("pagehide", () => this.#sendOnLeaving());
    addEventListener("beforeunload", (event) => this.isSafe || event.preventDefault());
  }

  get isSafe() {
    return this.#waiting.isSafe && this.#problems.isSafe;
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
    const hold = topic ? Date.now() + PAUSE : 0;
    if (earlier && Date.now() < earlier.hold - MARGIN) {
      this.#waiting.put(typing.key, { ...earlier, state: changes[0].state, hold });
    } else {
      this.#stopTyping();
      // The clock may have been put back since the last change.
      let order = Math.max(Date.now(), parseInt(this.#waiting.keys().at(-1) ?? 0, 10) + 1);
      for (const change of changes) {
        const id = uuid();
        const key = `${String(order++).padStart(15, "0")}:${id}`;
        this.#waiting.put(key, { ...change, id, hold });
        this.#typing = topic ? { topic, key } : null;
      }
    }
    this.#tell("added", changes);
    this.#tell("status");
    this.#send();
  }

  settle(key, changes = []) {
    if (changes.length) this.add(changes);
    this.#problems.remove(key);
    this.#tell("status");
  }

  #stopTyping() {
    const change = this.#typing && this.#waiting.get(this.#typing.key);
    if (change) this.#waiting.put(this.#typing.key, { ...change, hold: 0 });
    this.#typing = null;
  }

  #due() {
    const entries = this.#waiting.entries().slice(0, BATCH);
    const held = entries.findIndex(([, { hold }]) => hold > Date.now() && hold <= Date.now() + PAUSE);
    return held < 0 ? entries : entries.slice(0, held);
  }

  #post(entries, keepalive = false) {
    return post(changesUrl, { account: this.account, changes: entries.map(([, change]) => change) }, { keepalive });
  }

  async #send() {
    if (this.#sending) return;
    const entries = this.#due();
    if (!entries.length) return this.#sendIn(MARGIN);
    this.#sending = true;
    try {
      const { results } = await this.#post(entries);
      entries.forEach(([key, change], index) => this.#answered(key, change, results[index]));
      [this.trouble, this.#retry] = ["", FIRST_RETRY];
    } catch (error) {
      if (!(error instanceof Trouble)) throw error;
      [this.trouble, this.#retry] = [error.kind, Math.min(this.#retry * 2, LAST_RETRY)];
      this.troubleDetail = error.detail;
    } finally {
      this.#sending = false;
      this.#sendIn(this.trouble ? this.#retry : 0);
      this.#tell("status");
    }
  }

  #sendIn(delay) {
    clearTimeout(this.#timer);
    if (this.#waiting.keys().length) this.#timer = setTimeout(() => this.#send(), delay);
    else this.trouble = "";
  }

  /** No answer will be heard, so the changes stay, and the next page sends them again. */
  #sendOnLeaving() {
    this.#stopTyping();
    const entries = this.#due();
    if (entries.length) this.#post(entries, true).catch(() => {});
  }

  #answered(key, change, result) {
    this.version++;
    if (!this.#waiting.get(key)) return; // another tab had the answer first
    if (result.outcome !== "saved") {
      const subject = result.state?.id ?? change.state.id ?? change.id;
      const earlier = this.#problems.get(subject);
      this.#problems.put(subject, {
        ...result,
        wanted: { ...earlier?.wanted, ...result.wanted },
        change: { ...change, before: { ...change.before, ...earlier?.change.before } },
      });
    }
    this.#waiting.remove(key);
    const differs = ([name, value]) => name in change.state && JSON.stringify(value) !== JSON.stringify(change.state[name]);
    if (result.outcome !== "saved" || Object.entries(result.state).some(differs)) this.#tell("stale");
  }

  #heardOfAnotherTab(key) {
    if (!this.#waiting.owns(key) && !this.#problems.owns(key)) return;
    this.version++;
    this.#sendIn(OTHER_TABS_TURN);
    this.#tell("stale");
    this.#tell("status");
  }

  #tell(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

export const outbox = new Outbox();
