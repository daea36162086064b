// The expert's reading of this passage: what the server last said, with the outbox's changes laid over it.
// An item is an annotation or a proposal (a run's suggestion, or a hint). Only annotations have an `id`.
import { alteredFields } from "./change.js";
import { RequestError, get } from "./server.js";
import { overlaps, sameSpan } from "./text.js";

const REFRESH_DELAY_MS = 150; // another tab's changes come in bursts

export const keyOf = (item) => item.id ?? `${item.start}:${item.end}:${item.concept}`;
export const isAnnotation = (item) => Boolean(item?.id);
export const isOpenProposal = (item) => !item.id && !item.rejected;
export const unsetMarks = (marks) => Object.fromEntries(marks.map((mark) => [mark, false]));

/** Whether an annotation takes the place of a proposal. */
export function supersedes(annotation, proposal) {
  const isItsSource = proposal.suggestion && proposal.suggestion === annotation.suggestion;
  const agrees = annotation.concept === proposal.concept && overlaps(annotation, proposal);
  return isItsSource || agrees || sameSpan(annotation, proposal);
}

/** Sends `changed` whenever it is to be drawn again, and `corrected` if another text has taken the passage's place. */
export class Reading extends EventTarget {
  proposals;
  showsProposals;
  othersSpans;
  /** Its `status` and `skip_reason`. */
  progress;
  #setup;
  #outbox;
  #annotations;
  #refreshTimer;
  #refreshCount = 0;
  #latestRefresh;

  constructor(setup, outbox) {
    super();
    this.#setup = setup;
    this.#outbox = outbox;
    this.showsProposals = setup.automatic;
    this.#load(setup.work);
    outbox.addEventListener("added", (event) => this.#apply(event.detail));
  }

  annotations() {
    return [...this.#annotations.values()].filter((annotation) => !annotation.removed);
  }

  /** Annotations, and the proposals that none of them supersedes, in the order of the text. */
  items() {
    const annotations = this.annotations();
    const stands = (proposal) => !annotations.some((annotation) => supersedes(annotation, proposal));
    const proposals = this.showsProposals ? this.proposals.filter(stands) : [];
    return [...annotations, ...proposals].sort((a, b) => a.start - b.start || b.end - a.end);
  }

  /** Keeps up with other tabs and devices, and with a page that Back has brought out of a cache. */
  keepUpToDate() {
    const refreshSoon = () => {
      clearTimeout(this.#refreshTimer);
      this.#refreshTimer = setTimeout(() => this.#refresh(), REFRESH_DELAY_MS);
    };
    this.#outbox.addEventListener("stale", () => {
      this.#apply(this.#outbox.waiting());
      refreshSoon();
    });
    for (const name of ["pageshow", "focus", "online"]) {
      addEventListener(name, refreshSoon);
    }
  }

  /** False if they were wanted and could not be fetched. */
  async showProposals(areWanted) {
    this.showsProposals = areWanted;
    if (areWanted) {
      const isRefreshed = await this.#refresh();
      if (!isRefreshed && !this.proposals.length) this.showsProposals = false;
    }
    this.dispatchEvent(new Event("changed"));
    return !areWanted || this.showsProposals;
  }

  /** Resolves to false if the server could not be asked. */
  #refresh() {
    this.#latestRefresh = this.#fetch();
    return this.#latestRefresh;
  }

  async #fetch() {
    const number = ++this.#refreshCount;
    const outboxVersion = this.#outbox.version;
    const query = { account: this.#outbox.account };
    if (this.showsProposals) query.proposals = 1;
    try {
      const response = await get(this.#setup.urls.work, query);
      // Whoever waits for an overtaken request wants the later answer drawn.
      if (number !== this.#refreshCount) return await this.#latestRefresh;
      // The answer may lack what was saved meanwhile.
      if (outboxVersion !== this.#outbox.version) return await this.#refresh();
      this.#load(response);
      return true;
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (error.kind === "corrected") this.dispatchEvent(new Event("corrected"));
      return false;
    }
  }

  #load({ annotations, proposals, others, reading }) {
    this.#annotations = new Map(annotations.map((annotation) => [annotation.id, annotation]));
    this.proposals = proposals;
    this.othersSpans = others.map(([start, end]) => ({ start, end }));
    this.progress = reading;
    this.#apply(this.#outbox.waiting());
  }

  #apply(changes) {
    for (const change of changes) {
      if (change.passage !== this.#setup.passage.id) continue;
      if (change.kind === "reading") {
        this.progress = change.state;
        continue;
      }
      if (change.kind === "annotation") this.#applyToAnnotation(change);
      else this.#applyRejection(change.state);
      if (this.progress.status === "skipped") this.progress = { status: "in_progress", skip_reason: "" };
    }
    this.dispatchEvent(new Event("changed"));
  }

  #applyToAnnotation(change) {
    const { id } = change.state;
    // A change may have waited since before one of the marks existed.
    const current = this.#annotations.get(id) ?? { ...unsetMarks(this.#setup.marks), ...change.state };
    this.#annotations.set(id, { ...current, ...alteredFields(change) });
  }

  #applyRejection(rejection) {
    this.proposals = this.proposals.map((proposal) =>
      keyOf(proposal) === keyOf(rejection) ? { ...proposal, rejected: rejection.rejected } : proposal,
    );
  }
}
