// Searching for concepts and describing them. Without the server, the search falls back on what the page knows.
import { sameForm } from "./flag-and-typo.js";
import { RequestError, get } from "./server.js";

const CONTEXT_LENGTH = 200; // characters on each side, by which the search chooses among a name's senses
const MAX_QUERY_LENGTH = 300;
const CONCEPT_ID = /^[a-z]+:\w+$/i;
const SEMANTIC_SEARCH_NOTES = {
  waiting: "Search by meaning is still being prepared; names and spellings work now.",
  off: "Search by meaning is off on this site; names and spellings work.",
};
const ERROR_NOTES = {
  unreachable: "Search needs the server, which can't be reached. You can still type an id or take a broad class.",
  "signed-out": "Search needs you to sign in again. You can still type an id or take a broad class.",
};
const descriptionRequests = new Map();

/** Searches for some words of the passage that is being annotated. */
export async function searchForSpan(editor, span, query, namespace) {
  const { setup, text, reading } = editor;
  const context = contextOf(span, text);
  const about = { words: span.text, context, passage: setup.passage.number, known: reading.items() };
  const answer = await searchConcepts(setup, about, query, namespace);
  editor.actions.release = answer.release ?? editor.actions.release;
  return answer;
}

/**
 * Gives `choices` for some `words`, the `release` that has them, a `note` for the expert, and whether it `failed` and
 * is worth trying again. `known` are the links on the page, for when there is no server.
 */
export async function searchConcepts(setup, { words, context, passage, known = [] }, query, namespace) {
  if (!query.trim()) return { choices: setup.quick_picks, note: "The guideline's broad classes. Type to search." };
  const parameters = {
    q: asQuery(query),
    words: asQuery(words),
    context: context.replace(/\p{Cc}/gu, " "),
    namespace,
    passage: passage ?? "",
  };
  try {
    const { choices, meaning, release } = await get(setup.urls.search, parameters);
    const advice = choices.length ? "" : "Nothing found. Try other words, or take a broad class.";
    return { choices, release, note: [advice, SEMANTIC_SEARCH_NOTES[meaning]].filter(Boolean).join(" ") };
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return { choices: searchOffline(known, words, query.trim()), note: ERROR_NOTES[error.kind], failed: true };
  }
}

function asQuery(words) {
  const oneLine = words.replace(/[\s\p{Cc}\p{Cs}]+/gu, " ").trim();
  return [...oneLine].slice(0, MAX_QUERY_LENGTH).join("");
}

function contextOf(span, text) {
  const end = Math.min(span.end, span.start + MAX_QUERY_LENGTH);
  return text.slice(span.start - CONTEXT_LENGTH, end + CONTEXT_LENGTH);
}

function searchOffline(known, words, query) {
  const choices = new Map();
  for (const { text, concept, label, flag, rejected } of known) {
    if (!concept || rejected) continue;
    const matches = [text, label, concept].some((name) => name.toLowerCase() === query.toLowerCase());
    const flagOfWords = sameForm({ text: words }, { text }) ? flag : "none";
    if (matches) choices.set(concept, { concept, label, flag: flagOfWords, reason: "in this passage" });
  }
  if (choices.size || !CONCEPT_ID.test(query)) return [...choices.values()];
  const id = query.toUpperCase();
  return [{ concept: id, label: id, reason: "the id is checked when it is saved" }];
}

/** What taking a search result, or accepting a proposal, would set. */
export function describeEffects(choice, marks = ["broader"]) {
  const { flag = "none", typo } = choice;
  const effects = [];
  if (flag !== "none") effects.push(`the flag “${flag}”`);
  for (const mark of marks) {
    if (choice[mark]) effects.push(mark === "broader" ? "“concept is broader”" : `“${mark}”`);
  }
  if (typo) effects.push(`the correction “${typo}”`);
  return effects.join(" and ");
}

/** A concept's description as an element, or null if that can't be had now. It is fetched once a page. */
export async function fetchDescription(url, concept) {
  if (!descriptionRequests.has(concept)) descriptionRequests.set(concept, get(url, { q: concept }, "text"));
  try {
    const html = await descriptionRequests.get(concept);
    return new DOMParser().parseFromString(html, "text/html").body.firstElementChild;
  } catch {
    descriptionRequests.delete(concept);
    return null;
  }
}

export async function fetchDefinition(url, concept) {
  const description = await fetchDescription(url, concept);
  return description?.querySelector(".definition")?.textContent;
}
