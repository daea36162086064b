// The page on which names are decided, one at a time.
import { byId, ignoreSecondClicks, showMessage } from "../annotating/dom.js";
import { outbox } from "../annotating/outbox.js";
import { Picker } from "../annotating/picker.js";
import { NameCommands } from "./name-commands.js";
import { listenToKeys } from "./name-keys.js";
import { NameSession } from "./name-session.js";

function listenToControls(session, commands) {
  document.addEventListener("click", (event) => {
    const control = event.target.closest("[data-command]");
    // By the event's path, since the picker may have drawn itself again by now.
    if (!control || event.composedPath().includes(byId("picker"))) return;
    // After a click, Enter is for the name again, and not for the button that was clicked.
    if (event.detail > 0 && control.matches("button")) session.focusName();
    commands.run(control.dataset.command, control);
  });
  let isByPointer = false;
  byId("forms").addEventListener("pointerdown", () => (isByPointer = true));
  byId("forms").addEventListener("change", ({ target }) => {
    commands.run("setFlag", target);
    if (isByPointer) session.focusName();
    isByPointer = false;
  });
  byId("add-name").addEventListener("submit", (event) => {
    event.preventDefault();
    const box = event.target.elements.add;
    const words = box.value.trim();
    if (!words) return;
    box.value = "";
    document.activeElement.blur();
    showMessage("");
    session.open({ add: words });
  });
  // The Enter that closes a dialog may come twice.
  for (const id of ["keys", "line-passage"]) byId(id).addEventListener("submit", () => session.tooSoon.start());
}

/** A decision that is saved but is not in force is no problem of the outbox's, yet the reviewer must hear of it. */
function listenForNotes() {
  const notice = byId("decision-notes");
  outbox.addEventListener("answered", ({ detail: { result } }) => {
    if (!result.note) return;
    notice.querySelector("span").append(`${result.note} `);
    notice.hidden = false;
  });
  notice.querySelector("button").onclick = () => {
    notice.querySelector("span").replaceChildren();
    notice.hidden = true;
  };
}

const setup = JSON.parse(byId("setup").textContent);
ignoreSecondClicks(); // first, so that it comes before the other listeners
const picker = new Picker(setup);
const session = new NameSession(setup);
const commands = new NameCommands(session, picker);
listenToControls(session, commands);
listenToKeys(commands, picker);
listenForNotes();
session.start();
