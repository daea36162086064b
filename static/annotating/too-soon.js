// A moment in which a key or a press can't be meant for what the page has just put in front of the expert.

/** While it lasts, its element has the attribute `data-too-soon`. */
export class TooSoon {
  #element;
  #milliseconds;
  #onChange;
  #timer;

  constructor(element, milliseconds, onChange = () => {}) {
    this.#element = element;
    this.#milliseconds = milliseconds;
    this.#onChange = onChange;
  }

  get isOn() {
    return this.#element.hasAttribute("data-too-soon");
  }

  /** Call it again for each press that is ignored, so that a run of presses counts as one. */
  start() {
    this.#set(true);
    this.#timer = setTimeout(() => this.stop(), this.#milliseconds);
  }

  stop() {
    this.#set(false);
  }

  #set(isOn) {
    clearTimeout(this.#timer);
    this.#element.toggleAttribute("data-too-soon", isOn);
    this.#onChange(isOn);
  }
}

/** Longer than the gap in a double press, and shorter than it takes to read a card. */
export const GLANCE_MS = 300;
