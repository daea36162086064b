// The keyboard. `templates/annotating/keys.html` lists the keys for the expert.
// A control of the page names its own key in `data-shortcut`; `card-keys.js` has those that act on a card.
import { CardKeys } from "./card-keys.js";
import { byId, showMessage } from "./dom.js";
import { WordCursor, edgeMoveOf, selectedWords, useWords } from "./selection.js";
import { letterKeysAreOn, setLetterKeys } from "./storage.js";
import { TooSoon } from "./too-soon.js";

const ARROW_KEYS = {
  ArrowLeft: ["word", -1],
  ArrowRight: ["word", 1],
  ArrowUp: ["line", -1],
  ArrowDown: ["line", 1],
};
export const TEXT_FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";
const TYPING_KEYS = ["Enter", "Backspace", "Delete"]; // besides characters
export const TYPING_PAUSE_MS = 900; // longer than a slow typist takes to find the next letter
const NEXT_LETTER_MS = 200; // a key for the page that follows a card's letter as fast as this is part of a word
const COMMANDS_BEFORE_TYPING = ["focusField", "changeConcept"];
const LINK_FIRST = "Press Enter to link the chosen words, or Esc to let them go.";
const TYPED_NOWHERE = "You typed outside a field. To write a comment, press M on a card.";

/** Each `#on…` method says whether it used the key. */
export class Keyboard {
  #editor;
  #picker;
  #cursor;
  #cardKeys;
  #letterSwitch = byId("letter-keys");
  /** On while the expert seems to be typing words outside any field, whose letters must not act as keys. */
  #typing = new TooSoon(document.body, TYPING_PAUSE_MS);
  #afterLetter = new TooSoon(byId("main"), NEXT_LETTER_MS);
  #message = "";

  constructor(editor, picker, commands) {
    this.#editor = editor;
    this.#picker = picker;
    this.#cursor = new WordCursor(editor);
    this.#cardKeys = new CardKeys(editor, commands);
  }

  listen() {
    this.#letterSwitch.checked = letterKeysAreOn();
    this.#letterSwitch.onchange = () => setLetterKeys(this.#letterSwitch.checked);
    document.addEventListener("keydown", (event) => {
      const isForOthers = event.defaultPrevented || this.#picker.isOpen || event.target.closest("dialog, #scan");
      if (isForOthers || !event.key || event.isComposing) return;
      if (this.#onKey(event)) event.preventDefault();
    });
    addEventListener("pointerdown", () => this.#typing.stop());
  }

  #onKey(event) {
    const { target } = event;
    const isCharacter = event.key.length === 1;
    const key = isCharacter ? event.key.toLowerCase() : event.key;
    const hasCtrl = event.ctrlKey || event.metaKey;
    if (hasCtrl && key === "Enter") return event.repeat || clickShortcut("f");
    if (key === "Escape") this.#typing.stop();
    if (key === "Escape" && !target.closest(".menu")) this.#editor.activate(this.#editor.activeItem, { scroll: false });
    if (target.matches(TEXT_FIELDS)) return false;
    if (hasCtrl) {
      if (key === "z") return clickShortcut(event.shiftKey ? "redo" : "undo");
      return key === "y" && clickShortcut("redo");
    }
    if (this.#typing.isOn && (isCharacter || TYPING_KEYS.includes(key))) return this.#onTyping(TYPED_NOWHERE);
    const isOnTextOrCard = target.matches("body, #passage, [data-key]");
    if (ARROW_KEYS[key]) return isOnTextOrCard && this.#onArrow(event);
    if (key === "Enter") return isOnTextOrCard && (event.repeat || this.#onEnter());
    if (event.altKey || (isCharacter && !this.#letterSwitch.checked)) return false;
    return this.#onShortcut(key, event.repeat);
  }

  #onArrow(event) {
    const [unit, direction] = ARROW_KEYS[event.key];
    const isOnCard = event.target.matches("[data-key]");
    const edgeMove = isOnCard && edgeMoveOf(event);
    if (edgeMove) this.#onCardCommand(["moveEdge", edgeMove]);
    else if (event.altKey) return false;
    else if (isOnCard && unit === "line") this.#editor.activateAdjacent(direction);
    else this.#cursor.move(unit, direction, event.shiftKey);
    return true;
  }

  #onEnter() {
    const span = selectedWords(this.#editor) ?? this.#editor.chosenSpan;
    if (span) useWords(this.#editor, this.#picker, span);
    else if (this.#editor.activeItem) this.#onCardCommand(this.#cardKeys.commandOf("Enter"));
    return true;
  }

  #onShortcut(key, isHeldDown) {
    if (key === "j" || key === "k") {
      this.#editor.activateAdjacent(key === "j" ? 1 : -1);
      return true;
    }
    if (isHeldDown) return false;
    const command = this.#cardKeys.commandOf(key);
    const isLetter = /^\p{L}$/u.test(key);
    if (isLetter && this.#editor.chosenSpan) return this.#onTyping(LINK_FIRST);
    if (command) {
      if (isLetter) this.#afterLetter.start();
      return this.#onCardCommand(command);
    }
    if (isLetter && this.#afterLetter.isOn) return this.#onTyping(TYPED_NOWHERE);
    if (clickShortcut(key)) return true;
    if (key.length === 1 && key !== " ") this.#typing.start();
    return false;
  }

  #onTyping(message) {
    this.#typing.start();
    this.#say(message);
    return true;
  }

  #onCardCommand(command) {
    const hasNoCard = !this.#editor.activeItem;
    this.#say(this.#cardKeys.run(command));
    const isInField = this.#picker.isOpen || document.activeElement.matches(TEXT_FIELDS);
    if (hasNoCard || (COMMANDS_BEFORE_TYPING.includes(command[0]) && !isInField)) this.#typing.start();
    return true;
  }

  /** An empty message clears only what was said about a key. */
  #say(message) {
    if (message || byId("message").textContent === this.#message) showMessage(message);
    this.#message = message;
  }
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
