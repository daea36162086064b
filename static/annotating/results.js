// The picker's list of choices, and the description of the current one.
import { describeEffects, fetchDescription } from "./concepts.js";
import { byId, cloneTemplate, fill } from "./dom.js";

const HOVER_DELAY_MS = 120; // a mouse that only passes over a row does not mean it

export class ResultList {
  #choices = [];
  #index = 0;
  #list = byId("picker-results");
  #conceptUrl;

  /** `onChoose` is called with the choice that is clicked. */
  constructor(conceptUrl, onChoose) {
    this.#conceptUrl = conceptUrl;
    const indexAt = (event) => [...this.#list.children].indexOf(event.target.closest("li"));
    let hoverTimer;
    let isTouch = false;
    this.#list.addEventListener("pointerdown", (event) => (isTouch = event.pointerType !== "mouse"));
    this.#list.addEventListener("mousedown", (event) => event.preventDefault()); // typing goes on in the search box
    this.#list.addEventListener("click", (event) => {
      const index = indexAt(event);
      // A finger can't hover, so its first tap shows the description.
      if (isTouch && index !== this.#index) this.#moveTo(index);
      else if (index >= 0) onChoose(this.#choices[index]);
    });
    this.#list.addEventListener("pointermove", (event) => {
      clearTimeout(hoverTimer);
      const index = indexAt(event);
      if (event.pointerType !== "mouse" || index === this.#index) return;
      hoverTimer = setTimeout(() => this.#moveTo(index), HOVER_DELAY_MS);
    });
    this.#list.addEventListener("pointerleave", () => clearTimeout(hoverTimer));
  }

  get current() {
    return this.#choices[this.#index];
  }

  show(choices) {
    this.#choices = choices;
    this.#list.replaceChildren(...choices.map(resultRow));
    this.#list.hidden = !choices.length;
    byId("picker-query").setAttribute("aria-expanded", choices.length > 0);
    this.#index = 0;
    this.#drawCurrent();
  }

  /** In place of any other choice of the same concept. */
  putFirst(choice) {
    this.show([choice, ...this.#choices.filter(({ concept }) => concept !== choice.concept)]);
  }

  move(direction) {
    this.#moveTo(this.#index + direction);
  }

  #moveTo(index) {
    if (!this.#choices[index]) return;
    this.#index = index;
    this.#drawCurrent();
  }

  async #drawCurrent() {
    const choice = this.current;
    const rows = [...this.#list.children];
    rows.forEach((row, index) => row.setAttribute("aria-selected", index === this.#index));
    rows[this.#index]?.scrollIntoView({ block: "nearest" });
    byId("picker-query").setAttribute("aria-activedescendant", choice ? `result-${this.#index}` : "");
    byId("picker-link").disabled = !choice;
    const description = choice && (await fetchDescription(this.#conceptUrl, choice.concept));
    if (choice !== this.current) return;
    const { note, from_lexicon: lexicon } = choice ?? {};
    fill(byId("picker-about"), { "name-note": Boolean(note || lexicon), note, lexicon });
    byId("picker-concept").replaceChildren(description ?? "");
    byId("picker-about").scrollTop = 0;
  }
}

function resultRow(choice, index) {
  const { label, concept, reason, retired } = choice;
  const row = cloneTemplate("result-template");
  row.id = `result-${index}`;
  return fill(row, { label, concept, reason, retired, effects: describeEffects(choice) });
}
