// Choosing words with a mouse or a finger.
import { byId, fill } from "./dom.js";
import { placeBeside } from "./placement.js";
import { overlap } from "./text.js";
import { tell } from "./toolbar.js";
import { keyOf } from "./work.js";

const NEIGHBOUR = "The dimmed paragraphs are only context: each is annotated on a page of its own.";

/** Words have been chosen: they are to be linked, or are the new words of an annotation. */
export function takeWords(bench, picker, span) {
  const annotation = bench.find(bench.reselecting);
  getSelection().removeAllRanges();
  if (annotation) bench.activate(bench.actions.update(annotation, span, `move the span to “${span.text}”`));
  else picker.open(span);
}

export function selectedWords({ marks, text }) {
  const selected = marks.selected();
  return selected && text.tidied(selected);
}

export function listenToSelection(bench, picker) {
  const { marks } = bench;
  let isPressed = false;
  let tapped = false;

  addEventListener("pointerdown", (event) => {
    const isIdle = !picker.isOpen && !marks.selected();
    tapped = event.pointerType !== "mouse" && isIdle;
  }, true);
  addEventListener("mousedown", (event) => {
    isPressed = event.button === 0 && !event.target.closest("#picker, #link-selection");
    if (isPressed) marks.hold(true);
  }, true);
  addEventListener("dragend", () => marks.hold((isPressed = false)));
  addEventListener("mouseup", (event) => {
    const [span, mark] = [selectedWords(bench), event.target.closest?.("#passage mark")];
    const isOnText = marks.element.contains(event.target);
    const isOnControl = event.target.closest?.("button, a, input, dialog");
    const isSelecting = event.button === 0 && span && (isOnText || (isPressed && !isOnControl));
    marks.hold((isPressed = false));
    if (isSelecting) takeWords(bench, picker, span);
    else if (event.target.closest?.(".neighbour") && !getSelection().isCollapsed) tell(NEIGHBOUR);
    else if (isOnText && event.button === 0 && !marks.selected()) pointedAt(event, mark);
  });

  function pointedAt(event, mark) {
    const piece = mark && { start: Number(mark.dataset.start), end: Number(mark.dataset.end) };
    const here = piece ? bench.work.items().filter((item) => !item.rejected && overlap(item, piece)) : [];
    // Each click on overlapping spans goes to the next of them.
    const current = here.findIndex((item) => bench.active && keyOf(item) === keyOf(bench.active));
    if (here.length) return bench.reselecting || bench.activate(here[(current + 1) % here.length]);
    const theirs = piece && bench.work.others.find((span) => overlap(span, piece));
    const span = theirs || (tapped && marks.wordAt(event.clientX, event.clientY));
    if (span) takeWords(bench, picker, bench.text.span(span.start, span.end));
    else bench.choose(null);
  }

  offerButton(bench, picker, () => isPressed);
}

/** A finger's selection has no end that a page can hear, so it gets a button. */
function offerButton(bench, picker, isPressed) {
  const button = byId("link-selection");
  let offered = null;
  let isTouched = false;
  document.addEventListener("selectionchange", () => {
    const span = isPressed() ? null : selectedWords(bench);
    if (!span && isTouched) return;
    offered = span;
    button.hidden = !span;
    if (!span) return;
    fill(button, { words: span.text });
    placeBeside(button, bench.marks.boxesOf(span), { gap: 28 });
  });
  // On some tablets a tap clears the selection before its click arrives.
  addEventListener("pointerdown", (event) => (isTouched = button.contains(event.target)));
  button.addEventListener("click", () => {
    [button.hidden, isTouched] = [true, false];
    if (offered) takeWords(bench, picker, offered);
  });
}

/** The second half of a double click would land on whatever the first half had put there. */
export function ignoreSecondClicks() {
  let first = true; // the first half may have been on the page before
  const swallow = (event) => {
    if (event.type === "mousedown" && event.detail === 1) first = event.target.closest("[data-once]");
    if (event.detail < 2 || !first) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const name of ["mousedown", "mouseup", "click"]) addEventListener(name, swallow, true);
}
