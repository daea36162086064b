// A flag and a typo are about the words as printed. `annotator/annotating/moved_spans.py` has the same rule.
import { overlaps } from "./text.js";

const LONGEST_TYPO = 1000;
// The expert has not said that the new words need no flag, so the search may still give them one.
const NO_FLAG = { flag: "none", flag_source: "suggestion" };

const formOf = (text) => text.normalize("NFKC").toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join(" ");
export const sameForm = (a, b) => formOf(a.text) === formOf(b.text);

/** What still holds of an annotation's or a proposal's flag and typo, once it stands on `span`. */
export function flagAndTypoAt(span, item) {
  const { flag, flag_source = "suggestion", typo } = item;
  if (sameForm(span, item)) return { flag, flag_source, typo };
  if (!overlaps(span, item)) return { ...NO_FLAG, typo: "" };
  const hasAllItsWords = span.start <= item.start && item.end <= span.end;
  const keepsFlag = hasAllItsWords || flag_source === "expert";
  return { ...(keepsFlag ? { flag, flag_source } : NO_FLAG), typo: typo && typoAt(span, item) };
}

/** A typo says how the whole span should read, so it gains and loses the words that the span does. */
function typoAt(span, item) {
  const [gainedBefore, gainedAfter] = partsOutside(span, item);
  const [lostBefore, lostAfter] = partsOutside(item, span);
  if (!item.typo.startsWith(lostBefore) || !item.typo.endsWith(lostAfter)) return "";
  const kept = item.typo.slice(lostBefore.length, item.typo.length - lostAfter.length);
  const typo = gainedBefore + kept + gainedAfter;
  return kept && typo !== span.text && [...typo].length <= LONGEST_TYPO ? typo : "";
}

/** The text of `span` before `other` begins, and after it ends. */
function partsOutside(span, other) {
  const characters = [...span.text];
  const before = characters.slice(0, Math.max(other.start - span.start, 0));
  return [before.join(""), characters.slice(other.end - span.start).join("")];
}

/** With the flag and the typo that a search result has for the words, where these have none. */
export function filledFrom(choice, { flag, flag_source, typo }) {
  const takesFlag = flag === "none" && (choice.flag ?? "none") !== "none";
  const flagFields = takesFlag ? { flag: choice.flag, flag_source: "suggestion" } : { flag, flag_source };
  return { ...flagFields, typo: typo || choice.typo || "" };
}
