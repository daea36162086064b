// The keyboard. `templates/annotating/keys.html` lists the keys for the expert.
// A control of the page names its own key in `data-shortcut`, and a mark's checkbox in `data-mark-key`.
import { byId } from "./dom.js";
import { WordCursor, selectedWords, useWords } from "./selection.js";
import { letterKeysAreOn, setLetterKeys } from "./storage.js";

// A method of `CardCommands`, and any second argument.
const CARD_KEYS = {
  a: ["accept"],
  x: ["remove"],
  Delete: ["remove"],
  Backspace: ["remove"],
  c: ["changeConcept"],
  h: ["toggleFlag", "historical"],
  o: ["toggleFlag", "obsolete"],
  t: ["focusField", "typo"],
  m: ["focusField", "comment"],
  r: ["toggleReselecting"],
};
const ARROW_KEYS = {
  ArrowLeft: ["word", -1],
  ArrowRight: ["word", 1],
  ArrowUp: ["line", -1],
  ArrowDown: ["line", 1],
};
const TEXT_FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";

/** Each `#on…` method says whether it used the key. */
export class Keyboard {
  #editor;
  #picker;
  #commands;
  #cursor;
  #cardKeys = { ...markKeys(), ...CARD_KEYS };
  #letterSwitch = byId("letter-keys");

  constructor(editor, picker, commands) {
    this.#editor = editor;
    this.#picker = picker;
    this.#commands = commands;
    this.#cursor = new WordCursor(editor);
  }

  listen() {
    this.#letterSwitch.checked = letterKeysAreOn();
    this.#letterSwitch.onchange = () => setLetterKeys(this.#letterSwitch.checked);
    document.addEventListener("keydown", (event) => {
      const isForOthers = event.defaultPrevented || this.#picker.isOpen || event.target.closest("dialog, #scan");
      if (isForOthers || !event.key || event.isComposing) return;
      if (this.#onKey(event)) event.preventDefault();
    });
  }

  #onKey(event) {
    const { target } = event;
    const isCharacter = event.key.length === 1;
    const key = isCharacter ? event.key.toLowerCase() : event.key;
    const hasCtrl = event.ctrlKey || event.metaKey;
    if (hasCtrl && key === "Enter") return event.repeat || clickShortcut("f");
    if (key === "Escape" && !target.closest(".menu")) this.#editor.activate(this.#editor.activeItem, { scroll: false });
    if (target.matches(TEXT_FIELDS)) return false;
    if (hasCtrl) {
      if (key === "z") return clickShortcut(event.shiftKey ? "redo" : "undo");
      return key === "y" && clickShortcut("redo");
    }
    const isOnTextOrCard = target.matches("body, #passage, [data-key]");
    if (ARROW_KEYS[key]) return isOnTextOrCard && this.#onArrow(event);
    if (key === "Enter") return isOnTextOrCard && (event.repeat || this.#onEnter(event));
    if (event.altKey || (isCharacter && !this.#letterSwitch.checked)) return false;
    return this.#onShortcut(key, event.repeat);
  }

  #onArrow({ key, shiftKey, altKey, target }) {
    const [unit, direction] = ARROW_KEYS[key];
    const isOnCard = target.matches("[data-key]");
    if (isOnCard && shiftKey && unit === "word") {
      const edge = altKey ? "start" : "end";
      this.#commands.moveEdge(this.#editor.activeItem, `${edge} ${direction}`);
      return true;
    }
    if (altKey) return false;
    if (isOnCard && unit === "line") this.#editor.activateAdjacent(direction);
    else this.#cursor.move(unit, direction, shiftKey);
    return true;
  }

  #onEnter({ target }) {
    const span = selectedWords(this.#editor) ?? this.#editor.chosenSpan;
    if (span) {
      useWords(this.#editor, this.#picker, span);
    } else if (target.matches("[data-key]")) {
      const item = this.#editor.activeItem;
      if (item.rejected) this.#commands.restore(item);
      else this.#commands.accept(item);
    }
    return true;
  }

  #onShortcut(key, isHeldDown) {
    if (key === "j" || key === "k") {
      this.#editor.activateAdjacent(key === "j" ? 1 : -1);
      return true;
    }
    if (isHeldDown) return false;
    const item = this.#editor.chosenSpan ? null : this.#editor.activeItem;
    if (key === "e") {
      this.#commands.showRepeats(item);
    } else if (item && this.#cardKeys[key]) {
      const [command, argument] = this.#cardKeys[key];
      this.#commands[command](item, argument);
    } else if (item && /^[1-9]$/.test(key)) {
      this.#commands.acceptRunnerUp(item, Number(key) - 1);
    } else {
      return clickShortcut(key);
    }
    return true;
  }
}

function markKeys() {
  const checkboxes = [...byId("card-form-template").content.querySelectorAll("[data-mark-key]")];
  return Object.fromEntries(checkboxes.map(({ dataset }) => [dataset.markKey, ["toggleMark", dataset.mark]]));
}

/** False if no control has this key. */
function clickShortcut(key) {
  const control = document.querySelector(`[data-shortcut="${CSS.escape(key)}"]`);
  if (!control) return false;
  if (control.matches("input[type=number]")) control.select();
  if (control.matches("input[type=number], summary")) control.focus();
  control.click();
  return true;
}
