// Changes of the kind "term". The `state` is a reviewer's decision on a name, known by its `id`. Its one field that
// can be altered is `withdrawn`: the change that makes it takes it from being withdrawn, and undoing gives that back.
import { pluralize } from "./dom.js";

/** Such as `after “acute”`, or nothing for a whole name. */
export function describeNeighbours({ before, after }) {
  return [before && `after “${before}”`, after && `before “${after}”`].filter(Boolean).join(" and ");
}

export function describeDecision(state) {
  const name = [`“${state.text}”`, describeNeighbours(state.printed ?? state)].filter(Boolean).join(" ");
  const exceptionCount = state.lines?.filter((line) => line.is_exception).length;
  const exceptions = exceptionCount && pluralize(exceptionCount, "exception");
  const phrases =
    state.verdict === "none"
      ? [`${name} is not a disease`]
      : [`${name} → ${state.label || state.concept || "no suitable concept"}`, ...detailsOf(state)];
  return [...phrases, exceptions].filter(Boolean).join(" · ");
}

function detailsOf({ flags, broader, words_before, words_after }) {
  const describeFlag = ([form, flag]) => `${form ? `“${form}” ` : ""}${flag === "none" ? "not flagged" : flag}`;
  const describeEdge = (words, edge) =>
    words && `${pluralize(Math.abs(words), "word")} ${words > 0 ? "longer" : "shorter"} at the ${edge}`;
  return [
    ...Object.entries(flags).map(describeFlag),
    broader && "broader",
    describeEdge(words_before, "start"),
    describeEdge(words_after, "end"),
  ];
}

/** The reviewer's change and what is saved, in words, and the change with which to `retry`. */
export function termProblem({ change, current }) {
  const { state } = change;
  const mine = `${state.withdrawn ? "undo " : ""}${describeDecision(state)}`;
  if (!current) return { mine, retry: change };
  const retry = { ...change, state: { ...state, seen: [...state.seen, current.id] } };
  return { mine, saved: describeDecision(current), retry };
}
