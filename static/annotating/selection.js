// Choosing words with a mouse, a finger or the arrow keys.
import { announce, byId, fill, placeBeside, showMessage } from "./dom.js";
import { keyOf } from "./reading.js";
import { overlaps } from "./text.js";

const NEIGHBOUR_MESSAGE = "The dimmed paragraphs are only context: each is annotated on a page of its own.";

/** Words have been chosen: they are to be linked, or are the new words of an annotation. */
export function useWords(editor, picker, span) {
  const annotation = editor.find(editor.reselectingId);
  getSelection().removeAllRanges();
  if (annotation) editor.moveSpan(annotation, span);
  else picker.open(span);
}

export function selectedWords(editor) {
  const selected = editor.highlights.selectedSpan();
  return selected && editor.text.trimmed(selected);
}

/** Shift with a sideways arrow moves a span's end, or with Alt its start. Gives that as "end 1", or else null. */
export function edgeMoveOf({ key, shiftKey, altKey }) {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[key];
  return shiftKey && direction ? `${altKey ? "start" : "end"} ${direction}` : null;
}

export function listenToSelection(editor, picker) {
  const { highlights } = editor;
  let isMouseDown = false;
  let isTap = false;

  function onPointerDown(event) {
    const isIdle = !picker.isOpen && !highlights.selectedSpan();
    isTap = event.pointerType !== "mouse" && isIdle;
  }

  function onMouseDown(event) {
    isMouseDown = event.button === 0 && !event.target.closest("#picker, #link-selection");
    if (isMouseDown) highlights.pauseDrawing(true);
  }

  function endPress() {
    isMouseDown = false;
    highlights.pauseDrawing(false);
  }

  function onMouseUp(event) {
    const span = selectedWords(editor);
    const markElement = event.target.closest?.("#passage mark");
    const isMainButton = event.button === 0;
    const isOnText = highlights.element.contains(event.target);
    const isOnControl = event.target.closest?.("button, a, input, dialog");
    const endsSelection = isMainButton && span && (isOnText || (isMouseDown && !isOnControl));
    endPress();
    if (endsSelection) {
      useWords(editor, picker, span);
    } else if (event.target.closest?.(".neighbour") && !getSelection().isCollapsed) {
      showMessage(NEIGHBOUR_MESSAGE);
    } else if (isOnText && isMainButton && !highlights.selectedSpan()) {
      onTextClick(editor, picker, event, markElement, isTap);
    }
  }

  addEventListener("pointerdown", onPointerDown, true);
  addEventListener("mousedown", onMouseDown, true);
  addEventListener("dragend", endPress);
  addEventListener("mouseup", onMouseUp);
  listenToTouchSelection(editor, picker, () => isMouseDown);
}

/** Opens the card of what was clicked. Otherwise, and in reselecting, it chooses another's span or a tapped word. */
function onTextClick(editor, picker, event, markElement, isTap) {
  const clicked = markElement && { start: Number(markElement.dataset.start), end: Number(markElement.dataset.end) };
  const isClicked = (span) => clicked && overlaps(span, clicked);
  const items = editor.reading.items().filter((item) => !item.rejected && isClicked(item));
  if (items.length && !editor.reselectingId) {
    // Each click on overlapping spans goes to the next of them.
    const active = editor.activeItem;
    const activeIndex = items.findIndex((item) => active && keyOf(item) === keyOf(active));
    editor.activate(items[(activeIndex + 1) % items.length]);
    return;
  }
  const othersSpan = editor.reading.othersSpans.find(isClicked);
  const span = othersSpan || (isTap && editor.highlights.wordAt(event.clientX, event.clientY));
  if (span) useWords(editor, picker, editor.text.span(span.start, span.end));
  else editor.chooseSpan(null);
}

/** No event marks the end of a finger's selection, so it gets a button. */
function listenToTouchSelection(editor, picker, isMouseDown) {
  const button = byId("link-selection");
  let buttonSpan = null;
  let isButtonTouched = false;
  document.addEventListener("selectionchange", () => {
    const span = isMouseDown() ? null : selectedWords(editor);
    if (!span && isButtonTouched) return;
    buttonSpan = span;
    button.hidden = !span;
    if (!span) return;
    fill(button, { words: span.text });
    placeBeside(button, editor.highlights.boxesOf(span), { gap: 28 });
  });
  // On some tablets a tap clears the selection before its click arrives.
  addEventListener("pointerdown", (event) => (isButtonTouched = button.contains(event.target)));
  button.addEventListener("click", () => {
    button.hidden = true;
    isButtonTouched = false;
    if (buttonSpan) useWords(editor, picker, buttonSpan);
  });
}

/** The words that the arrow keys choose: those from the anchor to the head, which are indexes of the text's words. */
export class WordCursor {
  #editor;
  #anchor = -1;
  #head = -1;

  constructor(editor) {
    this.#editor = editor;
  }

  /** `unit` is "word" or "line". With `extend`, the choice grows from where it began. */
  move(unit, direction, extend) {
    const { text, highlights } = this.#editor;
    const { words } = text;
    if (!words.length) return;
    this.#startAtCurrentSpan(direction);
    if (this.#head < 0) this.#collapseTo(0);
    else if (unit === "line") this.#head = this.#wordInNextLine(direction);
    else this.#head = Math.max(0, Math.min(this.#head + direction, words.length - 1));
    if (!extend) this.#anchor = this.#head;
    const first = words[Math.min(this.#anchor, this.#head)];
    const last = words[Math.max(this.#anchor, this.#head)];
    const span = text.span(first.start, last.end);
    getSelection().removeAllRanges();
    highlights.element.focus({ preventScroll: true });
    this.#editor.chooseSpan(span);
    announce(span.text);
  }

  #collapseTo(index) {
    this.#anchor = index;
    this.#head = index;
  }

  /** Goes to the edge of the chosen words or the active card, unless the cursor is already in the chosen words. */
  #startAtCurrentSpan(direction) {
    const { chosenSpan, text } = this.#editor;
    const span = chosenSpan ?? this.#editor.activeItem;
    const isInChosenSpan = chosenSpan && this.#head >= 0 && overlaps(text.words[this.#head], chosenSpan);
    if (!span || isInChosenSpan) return;
    if (direction > 0) this.#collapseTo(text.words.findLastIndex((word) => word.start < span.end));
    else this.#collapseTo(text.words.findIndex((word) => word.end > span.start));
  }

  /** The word of the next line, up or down, that is nearest to the head. */
  #wordInNextLine(direction) {
    const { highlights, text } = this.#editor;
    const boxOf = (index) => highlights.boxesOf(text.words[index])[0];
    const onDifferentLines = (a, b) => Math.abs(a.top - b.top) > a.height / 2;
    const headBox = boxOf(this.#head);
    let nearest = null;
    for (let index = this.#head + direction; text.words[index]; index += direction) {
      const box = boxOf(index);
      if (!box || !onDifferentLines(box, headBox)) continue;
      if (nearest && onDifferentLines(box, nearest.box)) break;
      const distance = Math.abs(box.left - headBox.left);
      if (!nearest || distance < nearest.distance) nearest = { index, box, distance };
    }
    return nearest?.index ?? this.#head;
  }
}
