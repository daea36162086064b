// What both the annotation page and the practice have around the text: counters, undo and redo, and dialogs.
import { announce, byId, counted, fill, write } from "./dom.js";
import { stored } from "./shelf.js";
import { isOpen } from "./work.js";

const UNDONE = "nosograph:undone";

export function listenToToolbar(bench, history) {
  for (const direction of ["undo", "redo"]) byId(direction).onclick = () => travel(bench, history, direction);
  for (const button of document.querySelectorAll("[data-opens]")) button.onclick = () => byId(button.dataset.opens).showModal();
  bench.addEventListener("drawn", () => draw(bench, history));
  const undone = stored(() => sessionStorage.getItem(UNDONE));
  if (undone) tell(undone);
  stored(() => sessionStorage.removeItem(UNDONE));
}

/** A line beside the main button, until the next takes its place. */
export function tell(message) {
  write(byId("news"), message);
}

function travel(bench, history, direction) {
  const step = history.travel(direction);
  const message = `${direction === "undo" ? "Undone" : "Redone"}: ${step.label}.`;
  if (step.url !== bench.setup.passage.url) {
    stored(() => sessionStorage.setItem(UNDONE, message));
    return location.assign(step.url);
  }
  announce(message);
  const { id, start } = step.changes[0].state;
  bench.activate(bench.find(id) ?? bench.work.items().find((item) => item.start >= start));
}

function draw({ work }, history) {
  const items = work.items();
  const open = items.filter(isOpen).length;
  const counts = [
    counted(work.annotations().length, "annotation"),
    open > 0 && `${counted(open, "suggestion")} to check`,
    work.others.length > 0 && `${work.others.length} marked by others`,
  ];
  fill(byId("side"), { counts: counts.filter(Boolean).join(" · "), empty: !items.length });
  for (const [direction, word] of [["undo", "Undo"], ["redo", "Redo"]]) {
    const step = history.next(direction);
    Object.assign(byId(direction), { disabled: !step, title: step ? `${word}: ${step.label}` : "" });
  }
}
