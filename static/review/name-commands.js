// What the keys and buttons of the deciding page do. A command gets its button, if it has one.
import { uuid } from "../annotating/change.js";
import { searchConcepts } from "../annotating/concepts.js";
import { byId, part, showMessage, showWarning } from "../annotating/dom.js";
import { outbox } from "../annotating/outbox.js";
import { get, whyNeedsServer } from "../annotating/server.js";
import { describeDecision } from "../annotating/term-changes.js";
import { UndoStack } from "../annotating/undo.js";
import { errorOf } from "./name-session.js";
import { partAround, sameScope, scopeOf, spanOf, wordsOf } from "./scopes.js";

const WITHOUT_A_NAME = ["undo", "redo", "back", "skip", "leavePart", "returnToSkipped", "showKeys", "findName"];
const DECIDING = ["decideRight", "decideNone", "decideFlag", "decideBroader", "changeConcept"];
const TOO_SOON = "Too quick: that press decided nothing. Look at the name, then press again.";
const NO_NAME = "That press decided nothing, since no name was there.";
const CHOOSE_A_LINE = "Choose a line first, with ↓ or a click.";
const UNDO_BUTTONS = { undo: "Undo", redo: "Redo" };

export class NameCommands {
  #session;
  #picker;
  #undoStack;
  #release = ""; // of the last search

  constructor(session, picker) {
    this.#session = session;
    this.#picker = picker;
    this.#undoStack = new UndoStack(outbox, `nosograph:${outbox.account}:review:${session.setup.corpus}`);
    this.#drawUndoButtons();
  }

  get #card() {
    return this.#session.card;
  }

  run(command, argument = null) {
    const { tooSoon } = this.#session;
    if (DECIDING.includes(command) && !this.#card?.total) return showWarning(NO_NAME);
    if (DECIDING.includes(command) && tooSoon.isOn) {
      tooSoon.start();
      return showWarning(TOO_SOON);
    }
    if (!this.#card && !WITHOUT_A_NAME.includes(command)) return;
    this.#session.linesView.noteSeen(); // before anything moves
    showMessage("");
    this.#session.drawSoon();
    this[command](argument);
  }

  decideRight() {
    if (this.#card.draft.needsConcept) this.changeConcept();
    else this.#decide("link");
  }

  decideNone() {
    this.#decide("none");
  }

  decideFlag({ value: flag }) {
    this.#card.setFlag(this.#session.nameView.chosenForm(this.#card), flag);
    this.decideRight();
  }

  decideBroader() {
    this.#card.edits.broader = true;
    this.decideRight();
  }

  /** `relative` is a concept to offer first. */
  changeConcept(_button, relative = null) {
    const card = this.#card;
    const { draft } = card;
    const [form] = card.data.forms;
    const line = card.lines.find((each) => each.form === form.form) ?? card.lines[0];
    const isResized = draft.words_before || draft.words_after;
    const own = { concept: draft.concept, label: draft.label, reason: card.inForce ? "decided" : "suggested" };
    this.#openPicker(line, {
      words: isResized ? spanOf(line, draft.words_before, draft.words_after).text : form.text,
      current: relative ?? (isResized ? null : own),
      anchor: part(byId("footer"), "verdicts"), // where it covers the fewest lines
      onChoose: (choice) => this.#decide("link", choice, form),
    });
  }

  /** A parent or a child, in the concept's description. */
  showRelative({ dataset: { concept, label, relation } }) {
    const reason = `${relation} ${this.#card.draft.label}`;
    this.changeConcept(null, { concept, label, reason, broader: relation === "above" });
  }

  changeLineConcept(button) {
    const line = this.#lineFor(button);
    if (!line) return;
    this.#openPicker(line, {
      words: line.text,
      anchor: this.#session.linesView.elementOf(line),
      onChoose: ({ concept, label }) => {
        this.#card.setException(line, { concept, label });
        this.#session.draw();
        this.#session.focusName();
        this.#session.tooSoon.start(); // the Enter that chose it may come twice
      },
    });
  }

  #openPicker(line, { words, current, anchor, onChoose }) {
    const card = this.#card;
    this.#picker.open({
      words,
      current,
      boxes: () => [anchor.getBoundingClientRect()],
      search: async (query, namespace) => {
        const about = { words, context: line.pieces.join("") };
        const answer = await searchConcepts(this.#session.setup, about, query, namespace);
        this.#release = answer.release ?? this.#release;
        return answer;
      },
      onChoose: (choice) => card === this.#card && onChoose(choice),
      onCancel: () => this.#session.focusName(),
    });
  }

  #decide(verdict, choice = null, form = null) {
    const card = this.#card;
    const { setup } = this.#session;
    const state = card.decision(verdict, choice, form);
    const url = `${setup.urls.page}?${new URLSearchParams(card.target)}`;
    const release = (choice && this.#release) || card.data.release;
    const change = { kind: "term", corpus: setup.corpus, url, release, state, before: { withdrawn: true } };
    const label = describeDecision(state);
    this.#undoStack.perform({ label, edits: card.takeEdits(), changes: [change] });
    this.#session.moveOn();
    this.#afterStep(`Decided: ${label}.`);
  }

  undo() {
    const step = this.#undoStack.undoOrRedo("undo");
    if (!step) return;
    const { state } = step.changes[0];
    this.#session.open({ ...scopeOf(state), text: state.text }, step.edits);
    this.#afterStep(`Undone: ${step.label}.`);
  }

  redo() {
    const step = this.#undoStack.peek("redo");
    if (!step) return;
    const { state } = step.changes[0];
    state.id = uuid(); // a decision that was withdrawn stays so
    this.#undoStack.undoOrRedo("redo");
    if (this.#card && sameScope(this.#card.scope, state)) {
      this.#card.takeEdits();
      this.#session.moveOn();
    }
    this.#afterStep(`Redone: ${step.label}.`);
  }

  #afterStep(message) {
    showMessage(message);
    this.#drawUndoButtons();
  }

  #drawUndoButtons() {
    for (const [direction, word] of Object.entries(UNDO_BUTTONS)) {
      const step = this.#undoStack.peek(direction);
      byId(direction).disabled = !step;
      byId(direction).title = step ? `${word}: ${step.label}` : "";
    }
  }

  skip() {
    const card = this.#card;
    if (card?.hasEdits) showWarning(`Skipped “${card.data.text}”. Its changes are not saved until you decide it.`);
    this.#session.next();
  }

  back() {
    this.#session.back();
  }

  leavePart() {
    this.#session.leavePart();
  }

  returnToSkipped() {
    this.#session.returnToSkipped();
  }

  openOtherName(button) {
    const { scope, text } = this.#card.data.other_names[button.value];
    this.#session.open({ ...scope, text });
  }

  showKeys() {
    byId("keys").showModal();
  }

  findName() {
    byId("add-name").elements.add.focus();
  }

  chooseForm(index) {
    const { nameView } = this.#session;
    if (this.#card.data.forms[index]) nameView.formIndex = index === nameView.formIndex ? null : index;
  }

  toggleFlag(flag) {
    const card = this.#card;
    const chosen = this.#session.nameView.chosenForm(card);
    const isSet = (chosen ? [chosen] : card.formsAsOld).every((form) => card.flagOf(form) === flag);
    card.setFlag(chosen, isSet ? "none" : flag);
  }

  setFlag(menu) {
    this.#card.setFlag(this.#card.data.forms[menu.dataset.index], menu.value);
  }

  toggleBroader() {
    this.#card.edits.broader = !this.#card.draft.broader;
  }

  /** A longer span belongs to the part with that neighbour: the chosen line's, or else the commonest. */
  moveEdge({ value }) {
    const card = this.#card;
    const [edge, direction] = value.split(" ");
    const side = edge === "start" ? "before" : "after";
    const field = `words_${side}`;
    const size = card.draft[field] + (edge === "start" ? -direction : Number(direction));
    if (size > wordsOf(card.scope[side]).length) return this.#split(side, { [field]: size });
    const resized = { ...card.draft, [field]: size };
    const leftOut = Math.max(-resized.words_before, 0) + Math.max(-resized.words_after, 0);
    if (leftOut >= card.data.word_count) showMessage("A span must keep at least one word of the name.");
    else card.edits[field] = size;
  }

  splitBy(side) {
    this.#split(side);
  }

  #split(side, edits = {}) {
    const { scope, data, decidedParts } = this.#card;
    const line = this.#session.linesView.activeLine;
    const offered = data[`parts_${side}`].find((each) => !decidedParts.some((done) => sameScope(done, each.scope)));
    const found = line ? partAround(scope, line, side, wordsOf(scope[side]).length + 1) : offered?.scope;
    if (found) this.#session.openPart(found, edits);
    else if (line) showMessage(`This line has no further neighbour ${side} the name.`);
    else showMessage(CHOOSE_A_LINE);
  }

  splitAt(word) {
    const { side, count } = word.dataset;
    const { scope } = this.#card;
    if (Number(count) <= wordsOf(scope[side]).length) return;
    this.#session.openPart(partAround(scope, this.#lineFor(word), side, Number(count)));
  }

  openPart(button) {
    const [side, index] = button.value.split(" ");
    this.#session.openPart(this.#card.data[`parts_${side}`][index].scope);
  }

  moveLine(direction) {
    const { linesView } = this.#session;
    if (!linesView.move(direction) && direction > 0) this.showMore();
  }

  toggleLine(tick) {
    const line = this.#lineFor(tick);
    if (line) this.#card.setException(line, this.#card.exceptionOf(line) ? null : { concept: "", label: "" });
  }

  async showMore() {
    if (!this.#card.hasMoreLines) return;
    const [card, shownCount] = [this.#card, this.#card.lines.length];
    const error = await errorOf(card.loadMore());
    if (error) return showMessage(whyNeedsServer("Showing more lines", error));
    this.#session.draw();
    const firstNew = card === this.#card && card.lines[shownCount];
    if (firstNew) this.#session.linesView.elementOf(firstNew).scrollIntoView({ block: "center" });
  }

  async openPassage(button) {
    const line = this.#session.linesView.activeLine || button ? this.#lineFor(button) : this.#card.lines[0];
    if (!line) return;
    const card = this.#card;
    const request = get(line.url, {}, "text");
    const error = await errorOf(request);
    if (error?.status) return showMessage("That passage has been changed or left out since this line was drawn.");
    if (error) return showMessage(whyNeedsServer("Opening a passage", error));
    if (card !== this.#card) return;
    const dialog = byId("line-passage");
    const passage = new DOMParser().parseFromString(await request, "text/html").body.firstElementChild;
    part(dialog, "body").replaceChildren(passage);
    if (!dialog.open) dialog.showModal();
    dialog.querySelector("mark")?.scrollIntoView({ block: "center" });
  }

  #lineFor(element) {
    const { linesView } = this.#session;
    const line = element ? linesView.lineAt(element) : linesView.activeLine;
    if (!line) showMessage(CHOOSE_A_LINE);
    return line;
  }
}
