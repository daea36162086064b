// Draws a name's heading, its concept, its printed forms and the parts into which it can be split.
import { fetchDescription } from "../annotating/concepts.js";
import { byId, cloneTemplate, fill, part } from "../annotating/dom.js";
import { describeDecision, describeNeighbours } from "../annotating/term-changes.js";
import * as wording from "./name-wording.js";
import { hasNeighbours, neighbourCount, spanOf } from "./scopes.js";

const FORMS_WITH_KEYS = 9;

export class NameView {
  /** Which of the printed forms the keys for flags act on; null for the name as it is shown. */
  formIndex = null;
  #root = byId("name");
  #conceptUrl;
  #drawnConcept = null;

  constructor(conceptUrl) {
    this.#conceptUrl = conceptUrl;
  }

  get heading() {
    return this.#root.querySelector("h1");
  }

  chosenForm(card) {
    return card.data.forms[this.formIndex] ?? null;
  }

  draw(card) {
    const { draft, data, scope } = card;
    const [line] = card.lines;
    const isResized = line && (draft.words_before || draft.words_after);
    const flags = new Set(data.forms.map((form) => card.flagOf(form)));
    const flagged = [...flags].filter((flag) => flag !== "none").join(" or ");
    fill(this.#root, {
      "in-part": neighbourCount(scope) > 0,
      text: data.text,
      neighbours: describeNeighbours(card.printed),
      resized: isResized && `as “${spanOf(line, draft.words_before, draft.words_after).text}”`,
      outcome: wording.describeOutcome(card),
      facts: wording.describeFacts(card),
      flags: flagged && (flags.has("none") ? `some forms ${flagged}` : flagged),
      broader: draft.broader,
      unsaved: card.hasEdits,
      "flagged-form": this.chosenForm(card) && `The flag is for “${this.chosenForm(card).text}” only.`,
      meaning: wording.describeMeaning(card),
      decisions: card.decisions.length > 0,
      legend: card.total > 0,
      senses: data.other_names.length > 0,
    });
    this.#root.querySelector("aside").hidden = !card.total;
    part(this.#root, "decisions").replaceChildren(...card.decisions.map(decisionRow));
    part(this.#root, "sense-list").replaceChildren(...data.other_names.map(otherNameButton));
    byId("broader").checked = draft.broader;
    this.#drawForms(card);
    this.#drawParts(card);
    this.#drawConcept(draft);
    fill(byId("footer"), { right: wording.describeRight(card), change: !draft.needsConcept });
  }

  /** The rows are kept, so that a flag's menu keeps the focus. */
  #drawForms(card) {
    const { forms } = card.data;
    const list = byId("forms");
    while (list.children.length > forms.length) list.lastChild.remove();
    forms.forEach((form, index) => {
      const row = list.children[index] ?? list.appendChild(cloneTemplate("form-template"));
      const key = forms.length > 1 && index < FORMS_WITH_KEYS && String(index + 1);
      fill(row, { key, text: form.text, count: wording.formatCount(form.count) });
      row.classList.toggle("active", forms.length > 1 && index === this.formIndex);
      part(row, "flag").value = card.flagOf(form);
      part(row, "flag").dataset.index = index;
    });
  }

  #drawParts(card) {
    const decided = card.decidedParts;
    for (const side of ["before", "after"]) {
      const buttons = card.data[`parts_${side}`].flatMap(({ scope, words, count }, index) => {
        if (decided.some((each) => hasNeighbours(each, scope))) return [];
        const label = side === "before" ? `${words} …` : `… ${words}`;
        return commandButton("openPart", `${side} ${index}`, label, wording.formatCount(count));
      });
      part(this.#root, `parts-${side}`).replaceChildren(...buttons);
    }
  }

  async #drawConcept({ concept }) {
    if (concept === this.#drawnConcept) return;
    this.#drawnConcept = concept;
    byId("concept").replaceChildren();
    const description = concept && (await fetchDescription(this.#conceptUrl, concept));
    if (concept !== this.#drawnConcept) return;
    if (!description) this.#drawnConcept = null; // to be asked for again
    byId("concept").replaceChildren(description || "");
  }
}

function commandButton(command, value, label, detail) {
  const button = Object.assign(document.createElement("button"), { type: "button", value });
  button.dataset.command = command;
  button.append(`${label} `, Object.assign(document.createElement("small"), { textContent: detail }));
  return button;
}

function otherNameButton({ scope, text, label, count, decided }, index) {
  const name = scope.source === "added" ? `“${text}”` : `“${text}” → ${label || "no suitable concept"}`;
  const details = [scope.source !== "added" && scope.source, wording.places(count)];
  const where = details.filter(Boolean).join(" in ");
  return commandButton("openOtherName", index, name, decided ? `${where} · decided: ${decided}` : where);
}

function decisionRow(decision) {
  const textContent = `${wording.describeAuthor(decision)}: ${describeDecision(decision)}`;
  return Object.assign(document.createElement("li"), { textContent });
}
