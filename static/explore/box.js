// The box's completions: what was typed as words, and the diseases and categories that it may mean.
const PAUSE_MS = 120; // after a key, so that quick typing asks once
const KINDS = { words: "these words", disease: "the disease, by all its names", category: "category" };

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

class Box {
  #form;
  #input;
  #list;
  #completions = [];
  #active = -1;
  #timer;
  #request;

  constructor(form) {
    this.#form = form;
    this.#input = form.elements.typed;
    this.#list = form.querySelector('[role="listbox"]');
    this.#input.addEventListener("input", () => this.#onInput());
    this.#input.addEventListener("keydown", (event) => this.#onKey(event));
    this.#input.addEventListener("blur", () => this.#close());
    this.#list.addEventListener("mousedown", (event) => event.preventDefault()); // the focus stays in the box
    this.#list.addEventListener("click", (event) => this.#onClick(event));
    // The box goes on showing what was typed, and not a concept's id.
    form.addEventListener("formdata", ({ formData }) => {
      if (this.#active >= 0) formData.set("typed", this.#completions[this.#active].text);
      this.#close();
    });
  }

  #onInput() {
    this.#stopAsking();
    this.#activate(-1);
    if (this.#input.value.trim()) this.#timer = setTimeout(() => this.#ask(), PAUSE_MS);
    else this.#close();
  }

  #onKey(event) {
    if (event.key === "Escape" && !this.#list.hidden) {
      event.stopPropagation();
      this.#close();
    }
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.isComposing) return;
    event.preventDefault();
    const places = this.#completions.length + 1; // the box itself is one
    if (this.#list.hidden) this.#onInput();
    else this.#activate(((this.#active + 1 + step + places) % places) - 1);
  }

  #onClick(event) {
    const position = [...this.#list.children].indexOf(event.target.closest("li"));
    if (position < 0) return;
    this.#activate(position);
    this.#form.requestSubmit();
  }

  async #ask() {
    this.#request = new AbortController();
    const address = `${this.#form.dataset.completions}?${new URLSearchParams({ typed: this.#input.value })}`;
    try {
      const response = await fetch(address, { signal: this.#request.signal });
      this.#show((await response.json()).completions);
    } catch (error) {
      if (error.name !== "AbortError") this.#show([]); // the box works without them
    }
  }

  #stopAsking() {
    clearTimeout(this.#timer);
    this.#request?.abort();
  }

  #show(completions) {
    this.#completions = completions;
    this.#list.replaceChildren(...completions.map((each, position) => this.#option(each, position)));
    this.#list.hidden = !completions.length;
    this.#input.ariaExpanded = String(!this.#list.hidden);
    this.#activate(-1);
  }

  #option({ kind, label, note }, position) {
    const option = Object.assign(element("li", ""), { id: `${this.#list.id}-${position}`, role: "option" });
    option.append(element("b", label), " ", element("small", note ? `${kind} · ${note}` : KINDS[kind], "muted"));
    return option;
  }

  #activate(position) {
    this.#active = position;
    for (const [each, option] of [...this.#list.children].entries()) option.ariaSelected = String(each === position);
    const option = this.#list.children[position];
    if (option) this.#input.setAttribute("aria-activedescendant", option.id);
    else this.#input.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  }

  #close() {
    this.#stopAsking();
    this.#show([]);
  }
}

for (const form of document.querySelectorAll("form.box")) new Box(form);

const compare = document.querySelector("details.compare");
compare?.addEventListener("toggle", () => compare.open && compare.querySelector("[name=typed]").focus());
compare?.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  compare.open = false;
  compare.querySelector("summary").focus();
});
