// The keyboard. `templates/annotating/keys.html` lists the keys; a button names its own in `data-shortcut`.
import { WordCursor } from "./cursor.js";
import { byId } from "./dom.js";
import { rememberLetters, wantsLetters } from "./letter-keys.js";
import { selectedWords, takeWords } from "./selecting.js";

const ON_CARD = {
  a: "accept", x: "remove", Delete: "remove", Backspace: "remove", c: "change", h: "historical", o: "obsolete",
  b: "broader", u: "unsure", t: "typo", m: "comment", r: "reselect",
};
const ARROWS = { ArrowLeft: ["word", -1], ArrowRight: ["word", 1], ArrowUp: ["line", -1], ArrowDown: ["line", 1] };
const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";

export function listenToKeys(bench, picker, commands) {
  const cursor = new WordCursor(bench);
  const letters = byId("letter-keys");
  letters.checked = wantsLetters();
  letters.onchange = () => rememberLetters(letters.checked);

  function arrow({ key, shiftKey, altKey, target }) {
    const [by, direction] = ARROWS[key];
    const isOnCard = target.matches("[data-key]");
    if (isOnCard && shiftKey && by === "word") commands.nudge(bench.active, `${altKey ? "start" : "end"} ${direction}`);
    else if (altKey) return false;
    else if (isOnCard && by === "line") bench.step(direction);
    else cursor.move(by, direction, shiftKey);
    return true;
  }

  function enter({ target }) {
    const span = selectedWords(bench) ?? bench.chosen;
    if (span) takeWords(bench, picker, span);
    else if (target.matches("[data-key]")) commands[bench.active.rejected ? "restore" : "accept"](bench.active);
    return true;
  }

  function letter(key, isRepeat) {
    const item = bench.chosen ? null : bench.active;
    if (key === "j" || key === "k") bench.step(key === "j" ? 1 : -1);
    else if (isRepeat) return false;
    else if (key === "e") commands.elsewhere?.(item);
    else if (item && ON_CARD[key]) commands[ON_CARD[key]](item);
    else if (item && /^[1-9]$/.test(key)) commands["runner-up"](item, key - 1);
    else return press(key);
    return true;
  }

  function handled(event) {
    const { target } = event;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const isCommand = event.ctrlKey || event.metaKey;
    if (isCommand && key === "Enter") return event.repeat || press("f");
    if (key === "Escape" && !target.closest(".menu")) bench.activate(bench.active, { reveal: false });
    if (target.matches(TYPING)) return false;
    if (isCommand) return (key === "z" || key === "y") && press(key === "y" || event.shiftKey ? "redo" : "undo");
    const isOnText = target.matches("body, #passage, [data-key]");
    if (ARROWS[key]) return isOnText && arrow(event);
    if (key === "Enter") return isOnText && (event.repeat || enter(event));
    return !event.altKey && (letters.checked || key.length > 1) && letter(key, event.repeat);
  }

  document.addEventListener("keydown", (event) => {
    const isElsewhere = event.defaultPrevented || picker.isOpen || event.target.closest("dialog, #scan");
    if (!isElsewhere && event.key && !event.isComposing && handled(event)) event.preventDefault();
  });
}

function press(key) {
  const control = [...document.querySelectorAll("[data-shortcut]")].find(({ dataset }) => dataset.shortcut === key);
  if (control?.matches("input[type=number]")) control.select();
  if (control?.matches("input[type=number], summary")) control.focus();
  control?.click();
  return Boolean(control);
}
