// The deciding page's keyboard. `templates/review/deciding_keys.html` lists the keys for the reviewer.
import { byId, showWarning } from "../annotating/dom.js";
import { TEXT_FIELDS, TYPING_PAUSE_MS } from "../annotating/keys.js";
import { edgeMoveOf } from "../annotating/selection.js";
import { letterKeysAreOn, setLetterKeys } from "../annotating/storage.js";
import { TooSoon } from "../annotating/too-soon.js";

const COMMANDS = {
  Enter: ["decideRight"],
  a: ["decideRight"],
  x: ["decideNone"],
  c: ["changeConcept"],
  h: ["decideFlag", { value: "historical" }],
  o: ["decideFlag", { value: "obsolete" }],
  b: ["decideBroader"],
  s: ["skip"],
  n: ["skip"],
  p: ["back"],
  j: ["moveLine", 1],
  k: ["moveLine", -1],
  ArrowDown: ["moveLine", 1],
  ArrowUp: ["moveLine", -1],
  ArrowLeft: ["splitBy", "before"],
  ArrowRight: ["splitBy", "after"],
  Escape: ["leavePart"],
  " ": ["toggleLine"],
  i: ["changeLineConcept"],
  v: ["openPassage"],
  m: ["showMore"],
  "/": ["findName"],
  "?": ["showKeys"],
};
const WITH_SHIFT = { h: ["toggleFlag", "historical"], o: ["toggleFlag", "obsolete"], b: ["toggleBroader"] };
const CONTROLS = { Enter: "a, button, summary", " ": "button, summary, input" }; // by the key that works them
const TYPED_NOWHERE = "You typed outside a field. To search for a concept, press C first.";

export function listenToKeys(commands, picker) {
  const letterSwitch = byId("letter-keys");
  letterSwitch.checked = letterKeysAreOn();
  letterSwitch.onchange = () => setLetterKeys(letterSwitch.checked);
  // On while the reviewer seems to be typing words outside any field, whose letters must not decide names.
  const typing = new TooSoon(document.body, TYPING_PAUSE_MS);
  addEventListener("pointerdown", () => typing.stop());

  document.addEventListener("keydown", (event) => {
    const isForOthers = event.defaultPrevented || picker.isOpen || event.target.closest("dialog, .menu");
    if (isForOthers || !event.key || event.isComposing) return;
    if (event.target.matches(TEXT_FIELDS)) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const isCharacter = event.key.length === 1 && !event.ctrlKey && !event.metaKey && !event.altKey;
    if (isCharacter && !letterSwitch.checked) return;
    const command = commandOf(event);
    const isStrayLetter = isCharacter && !command && /\p{L}/u.test(event.key);
    if (isStrayLetter || (typing.isOn && (isCharacter || event.key === "Enter"))) {
      typing.start();
      showWarning(TYPED_NOWHERE);
    } else if (!command) return;
    else if (!event.repeat || command[0] === "moveLine") commands.run(...command);
    event.preventDefault();
  });
}

function commandOf(event) {
  const { target } = event;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey) {
    if (key === "z") return [event.shiftKey ? "redo" : "undo"];
    return key === "y" ? ["redo"] : null;
  }
  if (edgeMoveOf(event)) return ["moveEdge", { value: edgeMoveOf(event) }];
  if (event.altKey) return null;
  // A control that has the focus takes these itself, but not from a key that is held down.
  const isForControl = key in CONTROLS && target.matches(CONTROLS[key]);
  if (isForControl && !event.repeat) return null;
  if (/^[1-9]$/.test(key)) return ["chooseForm", Number(key) - 1];
  return (event.shiftKey && WITH_SHIFT[key]) || COMMANDS[key] || null;
}
