// The picker on the annotation page, where it links chosen words or changes a card's concept.
import { searchForSpan } from "./concepts.js";
import { Picker } from "./picker.js";
import { isAnnotation, keyOf } from "./reading.js";

export class SpanPicker {
  #editor;
  #picker;
  #span;

  constructor(editor) {
    this.#editor = editor;
    this.#picker = new Picker(editor.setup);
  }

  get isOpen() {
    return this.#picker.isOpen;
  }

  /** `item` is the annotation or proposal whose concept is to be changed, if any. `onChoose` takes over linking. */
  open(span, item = null, onChoose = null) {
    const editor = this.#editor;
    const spanBeforeOpening = editor.chosenSpan; // the words that the arrow keys had chosen
    const reason = isAnnotation(item) ? "your choice" : "suggested";
    editor.activate(item, { focus: false, scroll: false });
    this.#picker.open({
      words: this.#setSpan(span),
      current: item && { concept: item.concept, label: item.label, reason },
      boxes: () => editor.highlights.boxesOf(this.#span),
      search: (query, namespace) => searchForSpan(editor, this.#span, query, namespace),
      onChoose: onChoose ?? ((choice) => this.#link(item, choice)),
      onCancel: () => {
        editor.activate(item);
        editor.chooseSpan(spanBeforeOpening);
      },
      onLeave: () => editor.chooseSpan(null),
      onMoveEdge: (edge, direction) => {
        const moved = editor.text.withEdgeMoved(this.#span, edge, direction);
        return moved && this.#setSpan(moved);
      },
    });
  }

  /** Returns its words. */
  #setSpan({ start, end }) {
    this.#span = this.#editor.text.span(start, end);
    this.#editor.chooseSpan(this.#span);
    return this.#span.text;
  }

  #link(openedItem, choice) {
    const editor = this.#editor;
    const span = this.#span;
    const item = openedItem && (editor.find(keyOf(openedItem)) ?? openedItem);
    if (!item) editor.activate(editor.actions.link(span, choice));
    else if (isAnnotation(item)) editor.activate(editor.actions.relink(item, span, choice));
    else editor.activate(editor.actions.accept(item, { choice, span }));
  }
}
