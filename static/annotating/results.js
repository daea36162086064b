// The picker's list of choices, and the description of the one in hand.
import { effectsOf } from "./cards.js";
import { descriptionOf } from "./concepts.js";
import { byId, copyOf, fill } from "./dom.js";

const LINGER = 120; // milliseconds on a row before the mouse has meant it

export class Results {
  choices = [];
  #index = 0;
  #list = byId("picker-results");
  #url;

  /** `onChoose` is called with the choice that is clicked. */
  constructor(url, onChoose) {
    this.#url = url;
    const indexAt = (event) => [...this.#list.children].indexOf(event.target.closest("li"));
    let timer;
    let isFinger = false;
    this.#list.addEventListener("pointerdown", (event) => (isFinger = event.pointerType !== "mouse"));
    this.#list.addEventListener("mousedown", (event) => event.preventDefault()); // typing goes on in the search box
    this.#list.addEventListener("click", (event) => {
      const index = indexAt(event);
      // A finger can't hover, so its first tap shows the description.
      if (isFinger && index !== this.#index) this.#point(index);
      else if (index >= 0) onChoose(this.choices[index]);
    });
    this.#list.addEventListener("pointermove", (event) => {
      clearTimeout(timer);
      const index = indexAt(event);
      if (event.pointerType === "mouse" && index !== this.#index) timer = setTimeout(() => this.#point(index), LINGER);
    });
    this.#list.addEventListener("pointerleave", () => clearTimeout(timer));
  }

  get current() {
    return this.choices[this.#index];
  }

  show(choices) {
    this.choices = choices;
    this.#list.replaceChildren(...choices.map((choice, index) => {
      const { label, concept, reason, retired } = choice;
      const row = fill(copyOf("result-template"), { label, concept, reason, retired, effects: effectsOf(choice) });
      return Object.assign(row, { id: `result-${index}` });
    }));
    this.#list.hidden = !choices.length;
    byId("picker-query").setAttribute("aria-expanded", choices.length > 0);
    this.#index = 0;
    this.#draw();
  }

  /** Puts a choice first, in place of any other for the same concept. */
  lead(choice) {
    this.show([choice, ...this.choices.filter(({ concept }) => concept !== choice.concept)]);
  }

  move(direction) {
    this.#point(this.#index + direction);
  }

  #point(index) {
    if (!this.choices[index]) return;
    this.#index = index;
    this.#draw();
  }

  async #draw() {
    const choice = this.current;
    [...this.#list.children].forEach((row, index) => row.setAttribute("aria-selected", index === this.#index));
    this.#list.children[this.#index]?.scrollIntoView({ block: "nearest" });
    byId("picker-query").setAttribute("aria-activedescendant", choice ? `result-${this.#index}` : "");
    byId("picker-link").disabled = !choice;
    const description = choice && (await descriptionOf(this.#url, choice.concept));
    if (choice !== this.current) return;
    const { note, from_lexicon: lexicon } = choice ?? {};
    fill(byId("picker-about"), { gloss: Boolean(note || lexicon), note, lexicon });
    byId("picker-concept").replaceChildren(description ?? "");
    byId("picker-about").scrollTop = 0;
  }
}
