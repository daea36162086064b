// Records in the browser's storage, one to a key, so that two tabs never write over each other's.
export class Shelf {
  #prefix;
  #unstored = new Map();

  constructor(prefix) {
    this.#prefix = prefix;
  }

  /** False while a record is held only in this tab, because storage is full or forbidden. */
  get isSafe() {
    return this.#unstored.size === 0;
  }

  owns(storageKey) {
    return storageKey === null || storageKey.startsWith(this.#prefix);
  }

  put(key, record) {
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(record));
      this.#unstored.delete(key);
    } catch {
      this.#unstored.set(key, record);
    }
  }

  get(key) {
    return this.#unstored.get(key) ?? stored(() => JSON.parse(localStorage.getItem(this.#prefix + key)));
  }

  remove(key) {
    this.#unstored.delete(key);
    stored(() => localStorage.removeItem(this.#prefix + key));
  }

  keys() {
    const own = (stored(() => Object.keys(localStorage)) ?? []).filter((key) => this.owns(key));
    return [...new Set([...own.map((key) => key.slice(this.#prefix.length)), ...this.#unstored.keys()])].sort();
  }

  /** Keys with their records, in the order of the keys. */
  entries() {
    return this.keys().map((key) => [key, this.get(key)]).filter(([, record]) => record);
  }
}

/** Uses the browser's storage, which may be full or forbidden; then the answer is null. */
export function stored(use) {
  try {
    return use();
  } catch {
    return null;
  }
}
