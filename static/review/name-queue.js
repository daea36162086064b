// The names that come next: the list in its own order, less those that the reviewer has decided or passed.
// Those that another reviewer has in hand come last.
import { get } from "../annotating/server.js";
import { keyOfScope } from "./scopes.js";

const NAMES_IN_HAND = 20; // a further page of the list is fetched while there are fewer

export class NameQueue {
  /** The server's last answer, with the `progress` of the whole corpus; null before the first. */
  list = null;
  #url;
  #ownDecisions;
  #names = [];
  #putBack = [];
  #passed = new Set();
  #refreshing = null;

  constructor(url, ownDecisions) {
    this.#url = url;
    this.#ownDecisions = ownDecisions;
  }

  /** The next `count` names, as far as they are known. Each is a scope with its `text`. */
  upcoming(count) {
    const found = new Map();
    for (const name of [...this.#putBack, ...this.#names]) {
      if (found.size === count) break;
      if (this.#isToCome(name)) found.set(keyOfScope(name), name);
    }
    return [...found.values()];
  }

  pass(name) {
    this.#passed.add(keyOfScope(name));
  }

  /** It comes next, unless it is decided. */
  putBack(name) {
    this.#passed.delete(keyOfScope(name));
    this.#putBack.unshift(name);
  }

  skipped() {
    return this.#names.filter((name) => this.#passed.has(keyOfScope(name)) && !this.#ownDecisions.hasDecided(name));
  }

  returnToSkipped() {
    this.#putBack = [];
    for (const name of this.skipped()) this.#passed.delete(keyOfScope(name));
  }

  /** Names that others have decided meanwhile drop out. It throws a `RequestError`. */
  refresh() {
    this.#refreshing ??= this.#fetch().finally(() => (this.#refreshing = null));
    return this.#refreshing;
  }

  #isToCome(name) {
    return !this.#passed.has(keyOfScope(name)) && !this.#ownDecisions.hasDecided(name);
  }

  async #fetch() {
    const names = [];
    const taken = new Set();
    let list;
    do {
      list = await get(this.#url, { offset: names.length });
      names.push(...list.names);
      for (const name of list.taken ?? []) taken.add(keyOfScope(name));
    } while (list.names.length && names.length < list.total && !this.#hasEnough(names));
    const isTaken = (name) => taken.has(keyOfScope(name));
    this.#names = [...names.filter((name) => !isTaken(name)), ...names.filter(isTaken)];
    this.list = list;
  }

  #hasEnough(names) {
    return names.filter((name) => this.#isToCome(name)).length >= NAMES_IN_HAND;
  }
}
