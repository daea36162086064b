// The editor of a category. Its entries stand in a hidden field, which the server changes and draws again at each press.
const form = document.querySelector("#category-editor");
const draft = form.querySelector("#draft");
const choices = form.querySelector("#choices");
const status = form.querySelector("#editor-status");
const { find } = form.elements;

let isUnsaved = "unsaved" in form.dataset;
// One after another, so that a quick second press builds on the first.
let presses = Promise.resolve();
let waiting = 0;
let showsAllNames = false;

async function send(control) {
  const body = new URLSearchParams({ entries: form.elements.entries.value, press: control.dataset.press });
  const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value };
  const answer = await fetch(draft.dataset.url, { method: "POST", body, headers, redirect: "error" });
  if (!answer.ok) throw new Error(answer.statusText);
  const html = await answer.text();
  const hadFocus = draft.contains(document.activeElement);
  // The names come back a moment later; until then the page must not shrink under the finger.
  draft.style.minHeight = `${draft.offsetHeight}px`;
  htmx.swap(draft, html, { swapStyle: "innerHTML", settleDelay: 0 });
  if (hadFocus && !draft.contains(document.activeElement)) draft.focus({ preventScroll: true });
  return draft.querySelector("[data-problem]")?.textContent;
}

async function press(control) {
  try {
    const problem = await send(control);
    status.textContent = problem ?? "Not saved yet.";
    if (problem) return;
    isUnsaved = true;
    if (choices.contains(control)) clearChoice(control.closest("li"));
  } catch {
    if (control.type === "checkbox") control.checked = control.defaultChecked;
    status.textContent = "That did not reach the site. Check that you are online and signed in, and press it again.";
  }
}

/** The choices make way for the entries, but for the rest of a list of terms. */
function clearChoice(row) {
  row.remove();
  if (row.dataset.kind === "term" && choices.querySelector("[data-kind=term]")) return;
  choices.replaceChildren();
  find.value = "";
  find.focus({ preventScroll: true });
}

form.addEventListener("click", ({ target }) => {
  const control = target.closest("[data-press]");
  if (control) {
    waiting += 1;
    presses = presses.then(() => press(control)).then(() => (waiting -= 1));
  }
  const broader = target.closest("[data-find]");
  if (broader) {
    find.value = broader.dataset.find;
    find.dispatchEvent(new Event("input", { bubbles: true }));
  }
  if (target.closest("[data-cancel]")) isUnsaved = false;
});

form.addEventListener("input", ({ target }) => {
  if (target !== find) isUnsaved = true;
});

// Enter in a box would save a category that is half made.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("[type=text], [type=search]")) return;
  event.preventDefault();
  (event.target === find ? choices.querySelector("button") : find)?.focus();
});

form.addEventListener("submit", (event) => {
  if (waiting) {
    event.preventDefault();
    presses.then(() => form.requestSubmit());
  } else {
    isUnsaved = false;
  }
});

draft.addEventListener("htmx:afterSwap", () => {
  draft.querySelector("details")?.toggleAttribute("open", showsAllNames);
  if (!draft.querySelector("[hx-trigger]")) draft.style.minHeight = "";
});
draft.addEventListener("toggle", ({ target }) => (showsAllNames = target.open), { capture: true });

addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
