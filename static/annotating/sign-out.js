// Signing out while changes are not saved. They stay in this browser, but nobody would think to come back for them.
import { byId, fill, part, pluralize } from "./dom.js";
import { isCleared, submit } from "./leaving.js";
import { outbox } from "./outbox.js";

const STILL_SIGNED_IN = "The server can't be reached, so you are still signed in. Try again when it is back.";
const LONGEST_WAIT_MS = 2000; // for changes that are on their way

const warning = byId("sign-out-warning");
const unsavedCount = () => outbox.waiting().length + outbox.problems().length;

function sendingHasEnded() {
  return new Promise((resolve) => {
    const check = () => {
      if (outbox.error || !outbox.waiting().length) resolve();
    };
    outbox.addEventListener("status", check, { signal: AbortSignal.timeout(LONGEST_WAIT_MS) });
    setTimeout(resolve, LONGEST_WAIT_MS);
    check();
  });
}

async function signOutOrWarn(form) {
  const signOut = () => submit(form, { refusal: STILL_SIGNED_IN });
  await sendingHasEnded();
  if (!unsavedCount()) return signOut();
  part(warning, "anyway").onclick = signOut;
  form.closest("details")?.removeAttribute("open");
  drawWarning();
  warning.showModal();
}

function drawWarning() {
  const count = unsavedCount();
  fill(warning, {
    heading: count ? `${pluralize(count, "change")} not saved yet` : "All is saved now",
    kept: count > 0 && outbox.isPersistent,
    lost: count > 0 && !outbox.isPersistent,
    anyway: count ? "Sign out anyway" : "Sign out",
  });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("action") !== warning.dataset.action || isCleared(form)) return;
  event.preventDefault();
  signOutOrWarn(form);
});
outbox.addEventListener("status", () => {
  if (warning.open) drawWarning();
});
part(warning, "stay").onclick = () => warning.close();
