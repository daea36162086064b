// Starts what the annotation page (`passage.js`) and the practice (`practice.js`) share: the editor and its toolbar.
import { Actions } from "./actions.js";
import { CardCommands, listenToCards } from "./commands.js";
import { announce, byId, fill, ignoreSecondClicks, pluralize, showMessage } from "./dom.js";
import { Editor } from "./editor.js";
import { Keyboard } from "./keys.js";
import { goTo } from "./leaving.js";
import { Reading, isAnnotation, isOpenProposal } from "./reading.js";
import { listenToSelection } from "./selection.js";
import { SpanPicker } from "./span-picker.js";
import { tryStorage } from "./storage.js";
import { UndoStack } from "./undo.js";

const UNDO_MESSAGE_KEY = "nosograph:undone"; // for the page to which undoing or redoing leads
const UNDO_BUTTONS = { undo: "Undo", redo: "Redo" };

export function startEditor(outbox, undoStorageKey) {
  const setup = JSON.parse(byId("setup").textContent);
  const reading = new Reading(setup, outbox);
  const undoStack = new UndoStack(outbox, undoStorageKey);
  const editor = new Editor(setup, reading, new Actions(setup, reading, undoStack));
  ignoreSecondClicks(); // first, so that it comes before the other listeners
  const picker = new SpanPicker(editor);
  const commands = new CardCommands(editor, picker);
  listenToSelection(editor, picker);
  listenToCards(editor, commands);
  listenForRefusedConcepts(editor, picker);
  new Keyboard(editor, picker, commands).listen();
  listenToToolbar(editor, undoStack);
  showUndoMessage();
  editor.activate(reading.items().find(isOpenProposal), { scroll: false });
  if (editor.activeItem) editor.tooSoon.start(); // the Enter that opened this page may come twice
  return editor;
}

/** `saving.js` asks for the search, for an annotation whose concept the server refused. */
function listenForRefusedConcepts(editor, picker) {
  addEventListener("concept-wanted", ({ detail: { span, onChoose } }) => {
    picker.open(span, null, (choice) => {
      onChoose(choice);
      editor.activate(editor.find(span.id));
    });
  });
}

function listenToToolbar(editor, undoStack) {
  for (const direction of Object.keys(UNDO_BUTTONS)) {
    byId(direction).onclick = () => undoOrRedo(editor, undoStack, direction);
  }
  for (const button of document.querySelectorAll("[data-opens]")) {
    button.onclick = () => byId(button.dataset.opens).showModal();
  }
  editor.addEventListener("drawn", () => {
    drawCounts(editor.reading);
    drawUndoButtons(undoStack);
  });
}

async function undoOrRedo(editor, undoStack, direction) {
  const step = undoStack.undoOrRedo(direction);
  const message = `${direction === "undo" ? "Undone" : "Redone"}: ${step.label}.`;
  if (step.url !== editor.setup.passage.url) {
    tryStorage(() => sessionStorage.setItem(UNDO_MESSAGE_KEY, message));
    if (!(await goTo(step.url))) showUndoMessage();
    return;
  }
  announce(message);
  const { id, start } = step.changes[0].state;
  editor.activate(editor.find(id) ?? editor.reading.items().find((item) => item.start >= start));
}

function showUndoMessage() {
  const message = tryStorage(() => sessionStorage.getItem(UNDO_MESSAGE_KEY));
  if (message) showMessage(message);
  tryStorage(() => sessionStorage.removeItem(UNDO_MESSAGE_KEY));
}

function drawCounts(reading) {
  const items = reading.items();
  const openCount = items.filter(isOpenProposal).length;
  const counts = [pluralize(items.filter(isAnnotation).length, "annotation")];
  if (openCount) counts.push(`${pluralize(openCount, "suggestion")} to check`);
  if (reading.othersSpans.length) counts.push(`${reading.othersSpans.length} marked by others`);
  fill(byId("sidebar"), { counts: counts.join(" · "), empty: !items.length });
}

function drawUndoButtons(undoStack) {
  for (const [direction, word] of Object.entries(UNDO_BUTTONS)) {
    const step = undoStack.peek(direction);
    byId(direction).disabled = !step;
    byId(direction).title = step ? `${word}: ${step.label}` : "";
  }
}
