// What the deciding page says of a name, so that the reviewer knows what each decision will do.
export const formatCount = (count) => count.toLocaleString("en-GB");
export const places = (count) => `${formatCount(count)} ${count === 1 ? "place" : "places"}`;

export const GO_ON = "Skip, or Esc, returns to the names.";

const conceptName = ({ label, concept }) => label || concept || "no suitable concept";

export function describeOutcome(card) {
  if (card.inForce?.verdict === "none" && !card.hasEdits) return "is not a disease";
  return card.draft.needsConcept ? "" : `→ ${conceptName(card.draft)}`;
}

export function describeFacts(card) {
  const { confidence } = card.data;
  const count = `${places(card.total)}${card.decidedParts.length ? " left, outside the decided parts" : ""}`;
  const hasConfidence = card.scope.source !== "added" && confidence !== null;
  return hasConfidence ? `${count} · the linker is ${Math.round(confidence * 100)}% sure` : count;
}

/** The label of the main button. */
export function describeRight(card) {
  if (card.draft.needsConcept) return "Choose its concept";
  const hasExceptions = card.lines.some((line) => card.exceptionOf(line));
  const isPart = card.scope.before || card.scope.after;
  const whole = isPart ? "in this part" : card.decidedParts.length ? "in the rest" : "everywhere";
  const addsLinks = card.inForce ? card.inForce.verdict === "none" : card.scope.source !== "suggested";
  const verb = addsLinks ? "Link" : "Right";
  return hasExceptions ? `${verb}, except the unticked` : `${verb} ${whole}`;
}

/** Nothing for an ordinary suggestion. */
export function describeMeaning(card) {
  const { source } = card.scope;
  const { draft, total } = card;
  if (!total && card.decidedParts.length) return "Every place is in a part that has been decided.";
  if (!total && source === "added") return `These words were found nowhere that is still unlinked. ${GO_ON}`;
  if (!total) return "This name now stands nowhere that reviewers are shown.";
  const adds = `“${describeRight(card)}” adds a link to “${conceptName(draft)}”`;
  if (card.inForce?.verdict === "none") return `This was decided to be no disease. ${adds} after all.`;
  if (draft.needsConcept) {
    return "The linker does not link these words here. Choose a concept to link them here, and in later texts.";
  }
  if (source === "dropped" && !card.inForce) {
    return `The linker was too unsure to link these. ${adds}.`;
  }
  return "";
}

/** What will become of an unticked line. `_exception` in `annotator/checking/links.py` has the rule. */
export function describeException(card, exception) {
  const { suggested, source } = card.scope;
  const { draft } = card;
  if (exception.concept) return `This line is linked to “${conceptName(exception)}” instead.`;
  if (exception.isEarlier) return "An earlier decision made this line an exception. It stays one unless you tick it.";
  if (source !== "suggested") return "This line stays unlinked, whatever you decide.";
  const suggestion = conceptName({ label: card.data.label, concept: suggested });
  const isAsSuggested = draft.concept === suggested && !draft.words_before && !draft.words_after;
  if (!isAsSuggested) return `This line keeps its suggestion, “${suggestion}”, on the words as they were.`;
  return `With “Right”, this line loses its link. With any other decision, it keeps “${suggestion}”.`;
}

export function describeAuthor({ file, is_own, by, at, in_force }) {
  if (file) return `The team’s file of names, ${file}`;
  const when = at ? new Date(at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" }) : "just now";
  return `${is_own ? "You" : by}, ${when}${in_force ? "" : " (not in force)"}`;
}
