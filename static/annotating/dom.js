// Building the page from its templates. Whatever people wrote goes in as text, never as markup.
const WINDOW_MARGIN = 8;
const MIN_POPUP_HEIGHT = 220;

export const byId = (id) => document.getElementById(id);
export const cloneTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
export const part = (root, name) => root.querySelector(`[data-part="${name}"]`);
export const pluralize = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** Whether this is a page of work, which stays open without the server and keeps itself up to date. */
export const isWorkPage = () => Boolean(byId("passage") ?? byId("deciding"));

/** Writes each value into the part of that name, and hides the parts that get none. `true` only shows a part. */
export function fill(root, values) {
  for (const [name, value] of Object.entries(values)) {
    const element = part(root, name);
    element.hidden = !value;
    if (value && value !== true) setText(element, value);
  }
  return root;
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Tells a screen reader what has just happened. */
export function announce(message) {
  setText(byId("announcer"), message);
}

/** A line beside the main button, until the next takes its place. */
export function showMessage(message) {
  setText(byId("message"), message);
  byId("message").classList.remove("warning");
}

/** A message that someone who is working fast must not overlook. */
export function showWarning(message) {
  showMessage(message);
  byId("message").classList.add("warning");
}

/** Puts a popup below a span's boxes if it fits there, else wherever there is more room. A given `height` shrinks. */
export function placeBeside(element, boxes, { gap = 8, height } = {}) {
  if (!boxes.length) return;
  const viewport = visualViewport; // the window, less any keyboard on the screen
  const spanTop = Math.min(...boxes.map((box) => box.top)) - gap;
  const spanBottom = Math.max(...boxes.map((box) => box.bottom)) + gap;
  const roomAbove = spanTop - viewport.offsetTop - WINDOW_MARGIN;
  const roomBelow = viewport.offsetTop + viewport.height - spanBottom - WINDOW_MARGIN;
  const wantedHeight = height ?? element.offsetHeight;
  const goesBelow = roomBelow >= wantedHeight * 0.8 || roomBelow >= roomAbove;
  const room = goesBelow ? roomBelow : roomAbove;

  let usedHeight = Math.min(wantedHeight, room);
  let top = goesBelow ? spanBottom : spanTop - usedHeight;
  let left = boxes[0].left - 4 * WINDOW_MARGIN;
  if (room < Math.min(wantedHeight, MIN_POPUP_HEIGHT)) {
    // A span as tall as the window leaves room only at its side.
    usedHeight = Math.min(wantedHeight, viewport.height - 2 * WINDOW_MARGIN);
    top = viewport.offsetTop + WINDOW_MARGIN;
    left = Math.max(...boxes.map((box) => box.right)) + gap;
  }
  const maxLeft = viewport.width - element.offsetWidth - WINDOW_MARGIN;
  element.style.height = height ? `${usedHeight}px` : "";
  element.style.top = `${top}px`;
  element.style.left = `${Math.max(WINDOW_MARGIN, Math.min(left, maxLeft))}px`;
}

/** In a `data-single-click` element, the second half of a double click would land on whatever the first put there. */
export function ignoreSecondClicks() {
  let isIgnoring = true; // the first half may have been on the page before
  function ignore(event) {
    const isFirstPress = event.type === "mousedown" && event.detail === 1;
    if (isFirstPress) isIgnoring = Boolean(event.target.closest("[data-single-click]"));
    if (event.detail < 2 || !isIgnoring) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  for (const name of ["mousedown", "mouseup", "click"]) {
    addEventListener(name, ignore, true);
  }
}
