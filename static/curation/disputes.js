// Settling disputes by keyboard. A control names its key in `data-key`; every page works without this.

import { rememberLetters, wantsLetters } from "../annotating/letter-keys.js";

const TYPING = "textarea, select, input:not([type=checkbox])";
const form = document.getElementById("decision");
const toggle = document.getElementById("keys");
let sent = false;

function useKeys(wanted) {
  document.body.classList.toggle("keys-off", !wanted);
  if (toggle) toggle.checked = wanted;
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
  if (event.repeat || event.target.matches(TYPING) || document.body.classList.contains("keys-off")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  press(control);
});

// A second press would be refused as stale, and hide that the first one worked.
form?.addEventListener("submit", (event) => {
  if (sent) event.preventDefault();
  sent = true;
  setTimeout(() => (sent = false), 5000);
});
window.addEventListener("pageshow", () => (sent = false));

const here = document.querySelector(".passage .here");
if (here) here.parentElement.scrollTop = here.offsetTop - here.parentElement.clientHeight / 2;

toggle?.addEventListener("change", () => {
  useKeys(toggle.checked);
  rememberLetters(toggle.checked);
});
useKeys(wantsLetters());
