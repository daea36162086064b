// The choices for a span: the server's search or, without the server, what the page itself knows.
import { Trouble, get } from "./server.js";

const CONTEXT = 200; // characters on each side, by which the search chooses among a name's senses
const LONGEST = 300;
const ID = /^[a-z]+:\w+$/i;
const MEANING = {
  waiting: "Search by meaning is still being prepared; names and spellings work now.",
  off: "Search by meaning is off on this site; names and spellings work.",
};
const TROUBLES = {
  unreachable: "Search needs the server, which can't be reached. You can still type an id or take a broad class.",
  "signed-out": "Search needs you to sign in again. You can still type an id or take a broad class.",
};

/** Gives `choices`, a `note` for the expert, and whether it `failed` and is worth trying again. */
export async function findChoices(bench, span, query, namespace) {
  const { setup, text } = bench;
  if (!query.trim()) return { choices: setup.quick_picks, note: "The guideline's broad classes. Type to search." };
  const clipped = (words) => [...words.replace(/[\s\p{Cc}\p{Cs}]+/gu, " ").trim()].slice(0, LONGEST).join("");
  const context = text.slice(span.start - CONTEXT, Math.min(span.end, span.start + LONGEST) + CONTEXT).replace(/\p{Cc}/gu, " ");
  const question = { q: clipped(query), words: clipped(span.text), context, namespace, passage: setup.passage.number ?? "" };
  try {
    const { choices, meaning, release } = await get(setup.urls.search, question);
    bench.actions.release = release;
    const advice = choices.length ? "" : "Nothing found. Try other words, or take a broad class.";
    return { choices, note: [advice, MEANING[meaning]].filter(Boolean).join(" ") };
  } catch (error) {
    if (!(error instanceof Trouble)) throw error;
    return { choices: knownHere(bench, query.trim()), note: TROUBLES[error.kind], failed: true };
  }
}

function knownHere(bench, query) {
  const fits = (item) => [item.text, item.label, item.concept].some((name) => name.toLowerCase() === query.toLowerCase());
  const known = bench.work.items().filter((item) => item.concept && !item.rejected && fits(item));
  const choices = new Map(known.map(({ concept, label, flag }) => [concept, { concept, label, flag, reason: "in this passage" }]));
  if (choices.size || !ID.test(query)) return [...choices.values()];
  return [{ concept: query.toUpperCase(), label: query.toUpperCase(), reason: "the id is checked when it is saved" }];
}
