// Choosing the words of a curator's own mention, with a mouse, a finger or the arrow keys. The server draws the rest.
import { byId, fill, placeBeside } from "../annotating/dom.js";
import { HighlightedText } from "../annotating/highlights.js";
import { WordCursor } from "../annotating/selection.js";
import { PassageText } from "../annotating/text.js";
import { showTip } from "../web/concept-tip.js";

const MOVES = { ArrowLeft: ["word", -1], ArrowRight: ["word", 1], ArrowUp: ["line", -1], ArrowDown: ["line", 1] };

const setup = JSON.parse(byId("setup").textContent);
const form = byId("decision");
const button = byId("use-words");
const text = new PassageText(setup.text);
const highlights = new HighlightedText(byId("curated-text"), text);
const chooser = { text, highlights, chosenSpan: null, activeItem: null, chooseSpan };
const cursor = new WordCursor(chooser);
let offeredSpan = null;
let isMouseDown = false;

/** Words that the browser itself does not show as selected. */
function chooseSpan(span) {
  if (span || chooser.chosenSpan) highlights.draw([...setup.highlights, ...(span ? [{ ...span, kind: "chosen" }] : [])]);
  chooser.chosenSpan = span;
  offer(span);
}

function offer(span) {
  offeredSpan = span;
  button.hidden = !span;
  if (!span) return;
  button.value = `${span.start}-${span.end}`;
  fill(button, { words: span.text });
  placeBeside(button, highlights.boxesOf(span), { gap: matchMedia("(pointer: coarse)").matches ? 28 : 8 });
}

/** The button stays when a selection ends, since on some tablets a tap clears it before the click arrives. */
function offerSelection() {
  const selected = !isMouseDown && highlights.selectedSpan();
  const span = selected && text.trimmed(selected);
  if (!span) return;
  if (chooser.chosenSpan) chooseSpan(null);
  offer(span);
}

function onClick(event) {
  if (button.contains(event.target) || highlights.selectedSpan()) return;
  const isOnPlainText = highlights.element.contains(event.target) && !event.target.closest("mark");
  const word = isOnPlainText && event.pointerType !== "mouse" && highlights.wordAt(event.clientX, event.clientY);
  chooseSpan(word ? text.span(word.start, word.end) : null);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") return chooseSpan(null);
  if (!highlights.element.contains(event.target)) return;
  if (event.key === "Enter" && offeredSpan) {
    event.preventDefault();
    button.click();
  } else if (MOVES[event.key]) {
    event.preventDefault();
    cursor.move(...MOVES[event.key], event.shiftKey);
    highlights.scrollTo("chosen");
    showTip(highlights.element.querySelector("mark.chosen"));
  }
}

addEventListener("mousedown", () => (isMouseDown = true));
for (const name of ["mouseup", "dragend"]) {
  addEventListener(name, () => {
    isMouseDown = false;
    offerSelection();
  });
}
document.addEventListener("selectionchange", offerSelection);
addEventListener("scroll", () => offer(offeredSpan));
addEventListener("click", onClick);
addEventListener("keydown", onKey);

// A step of the draft goes into the address, where the token against forgery must not stand.
form.addEventListener("submit", ({ submitter }) => {
  const isStep = submitter?.formMethod === "get";
  for (const name of ["csrfmiddlewaretoken", "seen"]) form.elements[name].disabled = isStep;
});

const focused = document.querySelector("[data-focused]");
(focused?.querySelector("input[type=checkbox]") ?? focused)?.focus();
