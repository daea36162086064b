// The keys that act on a card. Each acts on the card that the expert can believe to be in hand, or on none.
import { byId } from "./dom.js";
import { isAnnotation, isOpenProposal } from "./reading.js";

// A method of `CardCommands`, and any second argument. A mark's checkbox names its key in `data-mark-key`.
const COMMANDS = {
  Enter: ["confirm"],
  a: ["accept"],
  x: ["remove"],
  Delete: ["remove"],
  Backspace: ["remove"],
  c: ["changeConcept"],
  e: ["showRepeats"],
  h: ["toggleFlag", "historical"],
  o: ["toggleFlag", "obsolete"],
  t: ["focusField", "typo"],
  m: ["focusField", "comment"],
  r: ["toggleReselecting"],
  ...Object.fromEntries([..."123456789"].map((digit) => [digit, ["acceptRunnerUp", digit - 1]])),
};
// The other commands add to an answer, and so may be meant for the annotation that has just been accepted.
const ANSWERS = ["confirm", "accept", "acceptRunnerUp", "remove"];
const NO_CARD = "That key needs an open card. Click one, or press J.";
const TOO_SOON = "That came too soon for this card, and did nothing.";
const OUT_OF_VIEW = "That key was for this, which was out of view. Press again if you meant it.";
const NOT_ACCEPTED = "Accept this suggestion first.";

export class CardKeys {
  #editor;
  #commands;
  #byKey = { ...markKeys(), ...COMMANDS };

  constructor(editor, commands) {
    this.#editor = editor;
    this.#commands = commands;
  }

  commandOf(key) {
    return this.#byKey[key];
  }

  /** Returns why nothing was done, or else "". */
  run([command, argument]) {
    const editor = this.#editor;
    const { activeItem, movedOnFrom, tooSoon } = editor;
    if (!activeItem || editor.chosenSpan) return NO_CARD;
    if (command === "showRepeats") {
      const annotation = editor.annotationInHand;
      if (annotation) this.#commands.showRepeats(annotation);
      return annotation ? "" : NOT_ACCEPTED;
    }
    if (tooSoon.isOn) {
      if (!movedOnFrom || ANSWERS.includes(command)) {
        tooSoon.start();
        return TOO_SOON;
      }
      editor.activate(movedOnFrom);
    } else if (this.#bringIntoView() && (isOpenProposal(activeItem) || command !== "confirm")) {
      return OUT_OF_VIEW;
    }
    if (command === "toggleReselecting" && !isAnnotation(editor.activeItem)) return NOT_ACCEPTED;
    this.#commands[command](editor.activeItem, argument);
    return "";
  }

  /** Says whether the card, or its words, had to be brought. A window may be too small to show both. */
  #bringIntoView() {
    const editor = this.#editor;
    const isCardInView = () => isInView(editor.cards.element.querySelector(".active"));
    const areWordsInView = () => [...editor.highlights.element.querySelectorAll("mark.active")].some(isInView);
    const sawCard = isCardInView();
    const sawWords = areWordsInView();
    if (sawCard && sawWords) return false;
    editor.activate(editor.activeItem);
    const wasBrought = (!sawCard && isCardInView()) || (!sawWords && areWordsInView());
    if (wasBrought) editor.tooSoon.start();
    return wasBrought;
  }
}

/** Neither scrolled away nor under something else, such as the footer. */
function isInView(element) {
  const isOnTopAt = (box, share) =>
    element.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height * share));
  return [...element.getClientRects()].some((box) => isOnTopAt(box, 0.2) || isOnTopAt(box, 0.6));
}

function markKeys() {
  const checkboxes = [...byId("card-form-template").content.querySelectorAll("[data-mark-key]")];
  return Object.fromEntries(checkboxes.map(({ dataset }) => [dataset.markKey, ["toggleMark", dataset.mark]]));
}
