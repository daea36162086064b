// A page that was drawn while changes were waiting counts and lists without them, so it is loaded again once they
// are saved. The pages of work keep themselves up to date.
import { byId, isWorkPage } from "./dom.js";
import { outbox } from "./outbox.js";

const notice = byId("page-outdated");
let isBehind = false;
let hasTyped = false;
let isLeaving = false;

/** Says whether the page is now being loaded again. */
export function reloadIfOutdated() {
  if (isWorkPage()) return false;
  if (outbox.waiting().length) {
    // What another tab saves at once would otherwise reload this one at every key.
    isBehind ||= Boolean(outbox.error) || !navigator.onLine;
    return false;
  }
  if (!isBehind) return false;
  // Reloading would lose what was typed, send a form a second time, or stop the page that is on its way.
  if (hasTyped || isLeaving || notice.dataset.method !== "GET") {
    notice.hidden = false;
    return false;
  }
  location.reload();
  return true;
}

function noteWaitingChanges() {
  isBehind ||= outbox.waiting().length > 0;
}

noteWaitingChanges();
outbox.addEventListener("added", noteWaitingChanges);
addEventListener("pageshow", () => {
  isLeaving = false;
  noteWaitingChanges();
});
addEventListener("beforeunload", () => (isLeaving = true));
addEventListener("input", (event) => (hasTyped ||= !event.target.closest("#saving-problems")));
