// The browser's storage. What users have there outlasts an upgrade, so its keys and values must stay readable.
const LETTER_KEYS_OFF = "nosograph:letters-off";

/** Uses the browser's storage, which may be full or forbidden; then the answer is null. */
export function tryStorage(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

/** Whether single letters are keys. One choice holds for annotating and for settling disputes. */
export function letterKeysAreOn() {
  return !tryStorage(() => localStorage.getItem(LETTER_KEYS_OFF));
}

export function setLetterKeys(areOn) {
  tryStorage(() => localStorage.setItem(LETTER_KEYS_OFF, areOn ? "" : "yes"));
}

/** Records in localStorage, one to a key, so that two tabs never write over each other's. */
export class RecordStore {
  #prefix;
  #inMemory = new Map();

  constructor(prefix) {
    this.#prefix = prefix;
  }

  /** False while a record is held only in this tab, because storage is full or forbidden. */
  get isPersistent() {
    return this.#inMemory.size === 0;
  }

  /** A `storage` event has a null key when everything was cleared. */
  owns(storageKey) {
    return storageKey === null || storageKey.startsWith(this.#prefix);
  }

  put(key, record) {
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(record));
      this.#inMemory.delete(key);
    } catch {
      this.#inMemory.set(key, record);
    }
  }

  get(key) {
    return this.#inMemory.get(key) ?? tryStorage(() => JSON.parse(localStorage.getItem(this.#prefix + key)));
  }

  remove(key) {
    this.#inMemory.delete(key);
    tryStorage(() => localStorage.removeItem(this.#prefix + key));
  }

  keys() {
    const storageKeys = tryStorage(() => Object.keys(localStorage)) ?? [];
    const stored = storageKeys.filter((key) => this.owns(key)).map((key) => key.slice(this.#prefix.length));
    return [...new Set([...stored, ...this.#inMemory.keys()])].sort();
  }

  /** Keys with their records, in the order of the keys. */
  entries() {
    return this.keys()
      .map((key) => [key, this.get(key)])
      .filter(([, record]) => record);
  }
}
