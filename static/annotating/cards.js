// A card for each annotation and proposal. Cards are kept between drawings, so typing and focus go on undisturbed.
import { definitionOf } from "./concepts.js";
import { byId, copyOf, fill, part } from "./dom.js";
import { keyOf } from "./work.js";

const ORIGINS = { manual: "by hand", suggestion: "suggestion", hint: "hint", repeat: "same term", import: "imported" };

/** What choosing or accepting would set, in words. */
export function effectsOf({ flag = "none", broader, typo }) {
  const effects = [flag !== "none" && `the flag “${flag}”`, broader && "“concept is broader”", typo && `the correction “${typo}”`];
  return effects.filter(Boolean).join(" and ");
}

export class Cards {
  element = byId("cards");
  /** For an annotation's id, the offer to link its term elsewhere. */
  offers = new Map();
  #cards = new Map();
  #bench;

  constructor(bench) {
    this.#bench = bench;
  }

  elementOf(key) {
    return this.#cards.get(key)?.element;
  }

  draw(items, activeKey) {
    const focused = this.element.contains(document.activeElement) ? document.activeElement : null;
    const keys = new Set(items.map(keyOf));
    for (const [key, { element }] of this.#cards) {
      if (keys.has(key)) continue;
      element.remove();
      this.#cards.delete(key);
    }
    let place = this.element.firstElementChild;
    for (const [index, item] of items.entries()) {
      const element = this.#drawn(item, keyOf(item) === activeKey);
      element.tabIndex = keyOf(item) === activeKey || (!index && !keys.has(activeKey)) ? 0 : -1;
      if (element === place) place = place.nextElementSibling;
      else this.element.insertBefore(element, place);
    }
    if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  }

  #drawn(item, isActive) {
    const key = keyOf(item);
    const card = this.#cards.get(key) ?? { element: copyOf(item.id ? "annotation-template" : "proposal-template") };
    this.#cards.set(key, card);
    const signature = JSON.stringify([item, isActive, this.offers.get(key), this.#bench.reselecting === key]);
    if (signature === card.signature) return card.element;
    card.signature = signature;
    const { element } = card;
    element.dataset.key = key;
    element.classList.toggle("active", isActive);
    fill(element, {
      words: item.text,
      label: item.label || item.concept || "No suitable concept",
      concept: [item.concept, ...(item.other_concepts ?? [])].join(" + "),
      position: `${item.start}–${item.end}`,
    });
    part(element, "concept").title = this.#bench.setup.namespaces[item.concept.split(":")[0]] ?? "";
    if (item.id) this.#drawAnnotation(element, item, isActive);
    else this.#drawProposal(element, item, isActive);
    return element;
  }

  #drawAnnotation(element, annotation, isActive) {
    const { flag, broader, unsure, typo, comment } = annotation;
    fill(element, {
      namespace: this.#bench.setup.namespaces[annotation.concept.split(":")[0]],
      origin: ORIGINS[annotation.origin],
      flag: flag !== "none" && flag,
      broader,
      unsure,
      notes: !isActive && [typo && `Should read “${typo}”.`, comment].filter(Boolean).join(" "),
      offer: Boolean(this.offers.get(annotation.id)),
      elsewhere: this.offers.get(annotation.id),
    });
    if (!isActive) return element.querySelector("form")?.remove();
    const form = element.querySelector("form") ?? element.appendChild(copyOf("editor-template"));
    for (const name of ["flag", "typo", "comment"]) {
      if (form.elements[name].value !== annotation[name]) form.elements[name].value = annotation[name];
    }
    for (const name of ["broader", "unsure"]) form.elements[name].checked = annotation[name];
    fill(form, { reselecting: this.#bench.reselecting === annotation.id });
  }

  #drawProposal(element, proposal, isActive) {
    const { confidence, rejected, reason } = proposal;
    const isOpened = isActive && !rejected;
    const effects = effectsOf(proposal);
    element.classList.toggle("rejected", rejected);
    fill(element, {
      confidence: rejected ? "rejected" : confidence === null ? "hint" : `${Math.round(confidence * 100)}% sure`,
      open: !rejected,
      restore: rejected,
      reason: reason.charAt(0).toUpperCase() + reason.slice(1),
      lexicon: proposal.from_lexicon,
      effects: effects ? `Sets ${effects}` : isOpened && "Sets no flag",
      more: isOpened,
      "runners-up": proposal.runners_up.length > 0,
    });
    if (!isOpened) return;
    part(element, "list").replaceChildren(...proposal.runners_up.map((candidate, index) => {
      const button = fill(copyOf("runner-up-template"), { key: `${index + 1}`, name: candidate.label, id: candidate.concept });
      return Object.assign(button, { value: index, title: candidate.reason });
    }));
    definitionOf(this.#bench.setup.urls.concept, proposal.concept).then((definition) => fill(element, { definition }));
  }
}
