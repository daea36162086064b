// Finish, skip and reopen. The next passage is asked for only once the server has all of this one.
import { byId, pluralize, showMessage } from "./dom.js";
import { goTo } from "./leaving.js";
import { isOpenProposal } from "./reading.js";
import { tryStorage } from "./storage.js";
import { TooSoon } from "./too-soon.js";

const HAS_MOVED_ON_KEY = "nosograph:moved-on"; // tells the next page that a second press may be on its way
const READING_MS = 700; // longer than the gap in a slow double click
const JUST_OPENED = "This passage has only just opened. Look at it, then press again.";

export class Finishing {
  #editor;
  #outbox;
  #tooSoon = new TooSoon(byId("footer"), READING_MS, (isOn) => this.#dimButtons(isOn));
  #isLeaving = false;
  #hasWarned = false;

  constructor(editor, outbox) {
    this.#editor = editor;
    this.#outbox = outbox;
  }

  listen() {
    for (const button of document.querySelectorAll("[data-status]")) {
      button.onclick = () => this.#onPress(button);
    }
    this.#outbox.addEventListener("added", () => {
      this.#tooSoon.stop(); // whoever works on the passage has seen it
      this.#cancelLeaving();
    });
    this.#outbox.addEventListener("status", () => this.#leaveIfSaved());
    if (tryStorage(() => sessionStorage.getItem(HAS_MOVED_ON_KEY))) this.#tooSoon.start();
    tryStorage(() => sessionStorage.removeItem(HAS_MOVED_ON_KEY));
  }

  #onPress(button) {
    const { status } = button.dataset;
    button.closest("details")?.removeAttribute("open");
    if (this.#tooSoon.isOn && status !== "in_progress") {
      this.#tooSoon.start();
      if (!this.#hasWarned) showMessage(JUST_OPENED);
      return;
    }
    if (status === "finished" && this.#warnOfUnanswered()) return;
    this.#editor.actions.setStatus(status, button.value);
    this.#isLeaving = status !== "in_progress";
    this.#leaveIfSaved();
  }

  /** False if there is nothing to say, or it has been said. */
  #warnOfUnanswered() {
    const { reading } = this.#editor;
    const unanswered = reading.items().filter(isOpenProposal);
    if (this.#hasWarned || !unanswered.length || reading.progress.status === "finished") return false;
    this.#hasWarned = true;
    this.#tooSoon.start();
    this.#editor.moveOnTo(unanswered[0]);
    const subject = `${pluralize(unanswered.length, "suggestion")} ${unanswered.length === 1 ? "is" : "are"}`;
    showMessage(`${subject} unanswered, and won't be linked. Press again to finish anyway.`);
    return true;
  }

  #leaveIfSaved() {
    if (!this.#isLeaving) return;
    const { setup } = this.#editor;
    if (this.#outbox.waiting().length) {
      showMessage(this.#outbox.error ? "The next passage opens once this one is saved." : "");
      return;
    }
    this.#cancelLeaving();
    if (this.#outbox.problems().some(([, { change }]) => change.passage === setup.passage.id)) {
      showMessage("First decide about the change that was not saved.");
      return;
    }
    tryStorage(() => sessionStorage.setItem(HAS_MOVED_ON_KEY, "yes"));
    goTo(setup.urls.next);
  }

  #cancelLeaving() {
    this.#isLeaving = false;
    showMessage("");
  }

  /** Not `disabled`, for a press must still be heard, to be answered. */
  #dimButtons(areDimmed) {
    for (const button of document.querySelectorAll('[data-status="finished"], [data-status="skipped"]')) {
      button.setAttribute("aria-disabled", areDimmed);
    }
  }
}
