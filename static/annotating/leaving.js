// Leaving a page. If the server can't be reached, the browser would put its own error page in this one's place,
// so the server is asked first: always on a page of work, and elsewhere once there is reason to doubt it.
import { byId, fill, isWorkPage, part } from "./dom.js";
import { outbox } from "./outbox.js";
import { isReachable } from "./server.js";

const STAYING = "The server can't be reached, so you stay on this page. Try again when the connection is back.";
const RECHECK_MS = 4000;

const notice = byId("leaving-error");
let attemptCount = 0;
let recheckTimer;
let clearedForm = null; // the one that is being submitted now that the server has answered

/** Resolves to false if the page stays. */
export async function goTo(url) {
  const canGo = await mayLeave();
  if (canGo) location.assign(url);
  return canGo;
}

/** Past the listeners that would ask again. `refusal` is what to say if the server can't be reached. */
export async function submit(form, { button = null, refusal = STAYING } = {}) {
  if (!(await mayLeave(refusal))) return;
  clearedForm = form;
  form.requestSubmit(button);
  clearedForm = null;
}

export const isCleared = (form) => form === clearedForm;

/** Of several attempts at once, only the last may leave. */
async function mayLeave(refusal = STAYING) {
  const attempt = ++attemptCount;
  const isUp = await isReachable();
  if (attempt !== attemptCount) return false;
  if (isUp) hideNotice();
  else showNotice(refusal);
  return isUp;
}

function showNotice(text) {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close(); // it would cover the notice
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = false;
  notice.hidden = false;
  fill(notice, { why: text });
  recheckSoon();
}

function recheckSoon() {
  clearTimeout(recheckTimer);
  recheckTimer = setTimeout(async () => {
    if (await isReachable()) hideNotice();
    else if (!notice.hidden) recheckSoon();
  }, RECHECK_MS);
}

function hideNotice() {
  clearTimeout(recheckTimer);
  notice.hidden = true;
}

function mustAskFirst() {
  // With no network, a server on the same machine still answers, so that alone decides nothing.
  return Boolean(isWorkPage() || outbox.error || !navigator.onLine || !notice.hidden);
}

function replacesThisPage(link, event) {
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || link.target;
  const isWithinPage = link.hash && link.pathname === location.pathname && link.search === location.search;
  return !opensElsewhere && !isWithinPage && !link.hasAttribute("download");
}

// On the window, so that these come after any script that handles the event itself.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (event.defaultPrevented || !link || !replacesThisPage(link, event)) return;
  const needsNoServer = link.origin !== location.origin && navigator.onLine;
  if (needsNoServer || !mustAskFirst()) return;
  event.preventDefault();
  goTo(link.href);
});

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || isCleared(form) || form.method === "dialog" || !mustAskFirst()) return;
  event.preventDefault();
  submit(form, { button: event.submitter });
});

part(notice, "dismiss").onclick = hideNotice;
