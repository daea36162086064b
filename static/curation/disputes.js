// Settling disputes by keyboard. A control names its key in `data-key`; every page works without this.

import { letterKeysAreOn, setLetterKeys } from "../annotating/storage.js";

const TEXT_FIELDS = "textarea, select, input:not([type=checkbox])";
const form = document.getElementById("decision");
const letterSwitch = document.getElementById("keys");
let isSubmitted = false;

function showLetterKeys(areOn) {
  document.body.classList.toggle("keys-off", !areOn);
  if (letterSwitch) letterSwitch.checked = areOn;
}

function press(control) {
  if (control.tagName !== "SUMMARY") return control.click();
  control.parentElement.open = true;
  control.parentElement.querySelector("textarea, input[type=checkbox]").focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Escape") return document.activeElement.blur();
  if (event.key === "Enter" && event.target.type === "search") {
    event.preventDefault();
    return document.querySelector(`${event.target.getAttribute("hx-target")} input:not(:checked)`)?.focus();
  }
  // A key that is held down must not settle one dispute after another.
  if (event.repeat || event.target.matches(TEXT_FIELDS) || document.body.classList.contains("keys-off")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  press(control);
});

// A second press would be refused as stale, and hide that the first one worked.
form?.addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "get") return;
  if (isSubmitted) event.preventDefault();
  isSubmitted = true;
  setTimeout(() => (isSubmitted = false), 5000);
});
window.addEventListener("pageshow", () => (isSubmitted = false));

const here = document.querySelector(".passage .here");
if (here) here.parentElement.scrollTop = here.offsetTop - here.parentElement.clientHeight / 2;

letterSwitch?.addEventListener("change", () => {
  showLetterKeys(letterSwitch.checked);
  setLetterKeys(letterSwitch.checked);
});
showLetterKeys(letterKeysAreOn());
