// What can be done to a card, by its buttons and fields or by key.
import { isAnnotation, isOpenProposal } from "./reading.js";

const UNSTORABLE_CHARACTERS = /[\0\p{Cs}]/gu;

/**
 * Each command takes the annotation or proposal that it is about, and does nothing where it makes no sense.
 * A card's button names its command in `data-command`, and gives any second argument as its `value`.
 */
export class CardCommands {
  #editor;
  #actions;
  #picker;

  constructor(editor, picker) {
    this.#editor = editor;
    this.#actions = editor.actions;
    this.#picker = picker;
  }

  accept(item) {
    if (isOpenProposal(item)) this.#editor.activateProposalAfter(this.#actions.accept(item));
  }

  /** What Enter does: it accepts a suggestion, restores a rejected one, and moves on from an annotation. */
  confirm(item) {
    if (isAnnotation(item)) this.#editor.activateProposalAfter(item);
    else if (item.rejected) this.restore(item);
    else this.accept(item);
  }

  acceptRunnerUp(item, index) {
    const choice = item.runners_up?.[index];
    if (choice) this.#acceptAndStay(item, { choice });
  }

  changeConcept(item) {
    this.#picker.open(item, item);
  }

  restore(item) {
    this.#actions.restore(item);
    this.#editor.moveOnTo(item);
  }

  /** Removes an annotation, or rejects a proposal. */
  remove(item) {
    if (isAnnotation(item)) {
      this.#actions.remove(item);
      const remaining = this.#editor.reading.items();
      this.#editor.moveOnTo(remaining.find(({ start }) => start >= item.start) ?? remaining.at(-1), item);
    } else {
      this.#actions.reject(item);
      this.#editor.activateProposalAfter(item);
    }
  }

  setFlag(item, flag) {
    this.#setFields(item, { flag, flag_source: "expert" }, `flag “${item.text}” as ${flag}`);
  }

  toggleFlag(item, flag) {
    const isSet = isAnnotation(item) && item.flag === flag;
    this.setFlag(item, isSet ? "none" : flag);
  }

  toggleMark(item, mark) {
    const isSet = isAnnotation(item) && item[mark];
    this.#setFields(item, { [mark]: !isSet }, `change “${mark}” on “${item.text}”`);
  }

  /** Puts the focus in "typo" or "comment". A proposal is accepted first. */
  focusField(item, name) {
    if (item.rejected) return;
    this.#editor.activate(isAnnotation(item) ? item : this.#actions.accept(item));
    this.#editor.cards.element.querySelector(`[name="${name}"]`).focus();
  }

  typeInField(annotation, name, value) {
    const fields = { [name]: value.replace(UNSTORABLE_CHARACTERS, "") };
    const topic = `${annotation.id} ${name}`;
    this.#actions.update(annotation, fields, `write the ${name} on “${annotation.text}”`, topic);
  }

  /** `move` is an edge and a direction, such as "start -1". */
  moveEdge(item, move) {
    const [edge, direction] = move.split(" ");
    const span = this.#editor.text.withEdgeMoved(item, edge, Number(direction));
    if (!span) return;
    if (isAnnotation(item)) this.#editor.moveSpan(item, span);
    else this.#picker.open(span, item);
  }

  toggleReselecting(item) {
    const shouldStart = isAnnotation(item) && this.#editor.reselectingId !== item.id;
    this.#editor.reselectingId = shouldStart ? item.id : null;
    this.#editor.draw();
  }

  /** `repeats.js` answers this, on the pages that have a document. */
  showRepeats(item) {
    this.#editor.dispatchEvent(new CustomEvent("repeats-wanted", { detail: item }));
  }

  /** An expert who alters a suggestion may have more to add, so the next key is about it too. */
  #acceptAndStay(item, options) {
    if (isOpenProposal(item)) this.#editor.activate(this.#actions.accept(item, options));
  }

  /** A proposal is accepted with them. */
  #setFields(item, fields, label) {
    if (isAnnotation(item)) this.#actions.update(item, fields, label);
    else this.#acceptAndStay(item, { extra: fields });
  }
}

export function listenToCards(editor, commands) {
  const list = editor.cards.element;
  const itemAt = (event) => editor.find(event.target.closest("[data-key]")?.dataset.key);
  let isMouseDown = false;
  // A card opens on the click, not on the press: opening moves the button that is being pressed.
  list.addEventListener("mousedown", () => (isMouseDown = true));
  addEventListener("mouseup", () => (isMouseDown = false));
  list.addEventListener("focusin", (event) => {
    const item = itemAt(event);
    if (item && !isMouseDown && item !== editor.activeItem) editor.activate(item, { focus: false });
  });
  list.addEventListener("click", (event) => {
    const item = itemAt(event);
    if (!item) return;
    const button = event.target.closest("[data-command]");
    // Not every browser counts taps as it counts clicks, and the next card's button comes to lie under the finger.
    const isSecondTap = editor.hasJustMovedOn && matchMedia("(pointer: coarse)").matches;
    if (isSecondTap) return;
    if (button) commands[button.dataset.command](item, button.value);
    else if (item !== editor.activeItem) editor.activate(item);
    else if (event.target.closest(".card-head")) editor.highlights.scrollTo("active");
  });
  list.addEventListener("input", (event) => {
    const annotation = itemAt(event);
    const { name, value, dataset } = event.target;
    if (dataset.mark) commands.toggleMark(annotation, dataset.mark);
    else if (name === "flag") commands.setFlag(annotation, value);
    else commands.typeInField(annotation, name, value);
  });
  list.addEventListener("submit", (event) => {
    event.preventDefault();
    editor.activate(itemAt(event));
  });
}
