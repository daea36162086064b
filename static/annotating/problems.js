// A problem is a change that the server would not take, with its answer: an `outcome`, a `message`, and for a
// conflict the saved `state` and the fields that were `wanted`. Later changes to the same thing add to it, or end it.
import { alteredFields } from "./change.js";

const TYPED_FIELDS = ["comment", "typo"];
const AFTER_REFUSAL = "An earlier change to this annotation was not saved.";

export function problemFrom(change, result, earlier) {
  // It was made on top of the refused one, so it conflicts though no other window had a part in it.
  const followsRefusal = earlier?.outcome === "refused" && result.outcome === "conflict";
  return {
    ...result,
    message: followsRefusal ? AFTER_REFUSAL : result.message,
    wanted: { ...earlier?.wanted, ...result.wanted },
    change: { ...change, before: { ...change.before, ...earlier?.change.before } },
  };
}

/** Whether a later change, now `saved`, leaves nothing to decide. What was typed is never dropped unasked. */
export function isSettledBy(problem, change, saved) {
  const wanted = problem.outcome === "conflict" ? problem.wanted : alteredFields(problem.change);
  const isChosenAnew = (name) => name in change.before && !TYPED_FIELDS.includes(name);
  return Object.entries(wanted).every(([name, value]) => saved[name] === value || isChosenAnew(name));
}

/** A refused change with another concept, and all else as it was. */
export function withConcept(change, { concept, label }) {
  return { ...change, state: { ...change.state, concept, label } };
}
