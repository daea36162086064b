// A card for each annotation and proposal. Cards are kept between drawings, so typing and focus go on undisturbed.
import { describeEffects, fetchDefinition } from "./concepts.js";
import { byId, cloneTemplate, fill, part } from "./dom.js";
import { isAnnotation, isOpenProposal, keyOf } from "./reading.js";

const ORIGIN_LABELS = {
  manual: "by hand",
  suggestion: "suggestion",
  hint: "hint",
  repeat: "same term",
  import: "imported",
};

export class Cards {
  element = byId("cards");
  /** For an annotation's id, the text of the button that links its term elsewhere. */
  repeatLabels = new Map();
  #cards = new Map();
  #editor;

  constructor(editor) {
    this.#editor = editor;
  }

  elementOf(key) {
    return this.#cards.get(key)?.element;
  }

  /** Where the cards scroll by themselves, nothing else moves. Of a card that is too tall, the top is shown. */
  scrollTo(card) {
    const sidebar = byId("sidebar");
    if (getComputedStyle(sidebar).overflowY === "visible") {
      card.scrollIntoView({ block: "nearest" });
      return;
    }
    const [frame, box] = [sidebar, card].map((element) => element.getBoundingClientRect());
    const margin = parseFloat(getComputedStyle(card).scrollMarginTop);
    const leastScroll = box.bottom + margin - frame.bottom;
    const mostScroll = box.top - margin - frame.top;
    sidebar.scrollTop += Math.min(Math.max(leastScroll, 0), mostScroll);
  }

  draw(items, activeKey) {
    const focused = this.element.contains(document.activeElement) ? document.activeElement : null;
    const keys = items.map(keyOf);
    this.#removeAllBut(new Set(keys));
    this.element.classList.toggle("has-open", items.some(isOpenProposal));
    const tabStopKey = keys.includes(activeKey) ? activeKey : keys[0];
    let next = this.element.firstElementChild;
    for (const item of items) {
      const element = this.#drawCard(item, keyOf(item) === activeKey);
      element.tabIndex = keyOf(item) === tabStopKey ? 0 : -1;
      if (element === next) next = next.nextElementSibling;
      else this.element.insertBefore(element, next);
    }
    if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  }

  #removeAllBut(keys) {
    for (const [key, { element }] of this.#cards) {
      if (keys.has(key)) continue;
      element.remove();
      this.#cards.delete(key);
    }
  }

  #drawCard(item, isActive) {
    const key = keyOf(item);
    if (!this.#cards.has(key)) {
      const template = isAnnotation(item) ? "annotation-template" : "proposal-template";
      this.#cards.set(key, { element: cloneTemplate(template) });
    }
    const card = this.#cards.get(key);
    const { element } = card;
    element.classList.toggle("in-hand", key === this.#editor.annotationInHand?.id);
    const signature = JSON.stringify([item, isActive, this.repeatLabels.get(key), this.#editor.reselectingId === key]);
    if (signature === card.signature) return element;
    card.signature = signature;
    element.dataset.key = key;
    element.classList.toggle("active", isActive);
    fill(element, {
      words: item.text,
      label: item.label || item.concept || "No suitable concept",
      concept: [item.concept, ...(item.other_concepts ?? [])].join(" + "),
      position: `${item.start}–${item.end}`,
    });
    part(element, "concept").title = this.#namespaceLabel(item);
    if (isAnnotation(item)) this.#drawAnnotation(element, item, isActive);
    else this.#drawProposal(element, item, isActive);
    return element;
  }

  #namespaceLabel(item) {
    const [namespace] = item.concept.split(":");
    return this.#editor.setup.namespaces[namespace] ?? "";
  }

  #drawAnnotation(element, annotation, isActive) {
    const { flag, typo, comment } = annotation;
    const notes = [typo && `Should read “${typo}”.`, comment].filter(Boolean).join(" ");
    const repeatLabel = this.repeatLabels.get(annotation.id);
    fill(element, {
      namespace: this.#namespaceLabel(annotation),
      origin: ORIGIN_LABELS[annotation.origin],
      flag: flag !== "none" && flag,
      notes: !isActive && notes,
      repeat: Boolean(repeatLabel),
      "repeat-label": repeatLabel,
    });
    for (const tag of element.querySelectorAll("[data-mark-tag]")) {
      tag.hidden = !annotation[tag.dataset.markTag];
    }
    if (isActive) this.#drawForm(element, annotation);
    else element.querySelector("form")?.remove();
  }

  #drawForm(element, annotation) {
    const form = element.querySelector("form") ?? element.appendChild(cloneTemplate("card-form-template"));
    for (const name of ["flag", "typo", "comment"]) {
      const field = form.elements[name];
      if (field.value !== annotation[name]) field.value = annotation[name];
    }
    for (const checkbox of form.querySelectorAll("[data-mark]")) {
      checkbox.checked = annotation[checkbox.dataset.mark];
    }
    fill(form, { reselecting: this.#editor.reselectingId === annotation.id });
  }

  #drawProposal(element, proposal, isActive) {
    const { rejected, reason } = proposal;
    const isExpanded = isActive && !rejected;
    const effects = describeEffects(proposal, this.#editor.setup.marks);
    element.classList.toggle("rejected", rejected);
    fill(element, {
      confidence: confidenceLabel(proposal),
      open: !rejected,
      restore: rejected,
      reason: reason.charAt(0).toUpperCase() + reason.slice(1),
      lexicon: proposal.from_lexicon,
      effects: effects ? `Sets ${effects}` : isExpanded && "Sets no flag",
      more: isExpanded,
      "runners-up": proposal.runners_up.length > 0,
    });
    if (!isExpanded) return;
    part(element, "list").replaceChildren(...proposal.runners_up.map(runnerUpButton));
    const { urls } = this.#editor.setup;
    fetchDefinition(urls.concept, proposal.concept).then((definition) => fill(element, { definition }));
  }
}

function confidenceLabel({ confidence, rejected }) {
  if (rejected) return "rejected";
  if (confidence === null) return "hint";
  return `${Math.round(confidence * 100)}% sure`;
}

function runnerUpButton(candidate, index) {
  const button = cloneTemplate("runner-up-template");
  button.value = index;
  button.title = candidate.reason;
  return fill(button, { key: `${index + 1}`, name: candidate.label, id: candidate.concept });
}
