// <scan-pane>: finds the passage in its scan, and lets the expert page and zoom.
import { stored } from "../../annotating/shelf.js";
import { Viewport } from "./viewport.js";

const WIDTHS = [1000, 1600, 2400, 3600]; // those that the server draws
const ZOOM_STEP = 1.3;
const MAX_TRIES = 30; // tries while the server draws for others
const NOT_LOCATED = {
  "page marker": "The text says that the passage is on page {page}, but not where.",
  "not found": "The passage was not found in this scan’s text. Pick its page; your choice is remembered.",
  "no text layer": "This scan has no text layer to find the passage in. Pick its page; your choice is remembered.",
};

class ScanError extends Error {}

async function fetchWithRetries(url) {
  for (let tries = 1; ; tries++) {
    const response = await fetch(url);
    if (response.redirected) throw new ScanError("Sign in again to see the scan.");
    if (response.ok) return response;
    if (response.status === 422) throw new ScanError(await response.text());
    if (response.status === 404) throw new ScanError("The scan’s file is missing; tell your lead.");
    if (response.status !== 429 || tries === MAX_TRIES) throw new Error(response.statusText);
    await new Promise((resume) => setTimeout(resume, 300 + Math.random() * 1000));
  }
}

class ScanPane extends HTMLElement {
  #viewport;
  #location;
  #page = 1;
  #drawn = { page: 0, width: 0 };
  #latestRequest = 0;
  #follows = true; // the view is still the one chosen for the passage, so a new size of the pane fits it again

  connectedCallback() {
    if (this.#viewport) return;
    this.#viewport = new Viewport(this.querySelector(".scan-window"), () => this.#zoomed());
    this.addEventListener("click", (event) => this.#act(event.target.dataset.scanAction));
    this.#number.addEventListener("change", () => this.#turnTo(Math.trunc(this.#number.value) || this.#page));
    this.#number.addEventListener("focus", () => this.#number.select());
    // A click leaves the focus where it was, so the annotation page's keys go on working.
    this.addEventListener("mousedown", (event) => event.target.closest("button, .scan-sheet") && event.preventDefault());
    let isStarted = false;
    new ResizeObserver(() => {
      if (!this.#viewport.frame.clientWidth) return;
      if (!isStarted) this.#start();
      else if (this.#location?.outlines.length && this.#follows) this.#toPassage();
      isStarted = true;
    }).observe(this);
  }

  get #number() {
    return this.querySelector(".scan-number");
  }

  #button(action) {
    return this.querySelector(`[data-scan-action="${action}"]`);
  }

  #act(action) {
    if (action === "previous") this.#turnTo(this.#page - 1);
    else if (action === "next") this.#turnTo(this.#page + 1);
    else if (action === "passage") this.#toPassage();
    else if (action === "retry") this.#location ? this.#draw() : this.#start();
    else if (action) {
      this.#viewport.zoomBy({ in: ZOOM_STEP, out: 1 / ZOOM_STEP, whole: 1 / this.#viewport.zoom }[action]);
      this.#zoomed();
    }
  }

  async #start() {
    try {
      this.#location = await (await fetchWithRetries(this.dataset.place)).json();
    } catch (error) {
      return this.#fail(error);
    }
    for (const control of this.querySelectorAll(":disabled")) control.disabled = false;
    this.querySelector(".scan-count").textContent = `of ${this.#location.pages}`;
    this.#button("passage").hidden = !this.#location.page;
    this.#toPassage();
  }

  #toPassage() {
    const [first] = this.#location.outlines;
    this.#follows = true;
    this.#page = Math.min(this.#location.page ?? this.#pickedNearby(), this.#location.pages);
    this.#viewport.setZoom(first ? this.#viewport.zoomFor(first.box) : 1);
    this.#draw();
  }

  #turnTo(page) {
    this.#page = Math.max(1, Math.min(this.#location.pages, page));
    this.#follows = false;
    if (!this.#location.page) {
      const picks = JSON.stringify({ ...this.#picks, [this.dataset.line]: this.#page });
      stored(() => localStorage.setItem(this.#key, picks));
    }
    this.#draw();
  }

  #zoomed() {
    this.#follows = false;
    if (this.#location) this.#draw();
  }

  get #key() {
    return `nosograph-scan-pages:${this.dataset.scan}`;
  }

  get #picks() {
    return stored(() => JSON.parse(localStorage.getItem(this.#key))) ?? {};
  }

  /** The page that was picked for this passage, or else for the nearest one. */
  #pickedNearby() {
    const distance = ([line]) => Math.abs(line - this.dataset.line);
    return Object.entries(this.#picks).sort((one, other) => distance(one) - distance(other))[0]?.[1] ?? 1;
  }

  async #draw() {
    const page = this.#page;
    const width = WIDTHS.find((width) => width >= this.#viewport.pixelsNeeded) ?? WIDTHS.at(-1);
    const boxes = this.#location.outlines.filter((outline) => outline.page === page).map((outline) => outline.box);
    const isNewPage = page !== this.#drawn.page;
    const request = ++this.#latestRequest;
    this.#describe();
    if (isNewPage || width > this.#drawn.width) {
      this.#viewport.frame.ariaBusy = String(isNewPage);
      try {
        const image = await this.#picture(page, width);
        if (request !== this.#latestRequest) return;
        this.#viewport.show(image, boxes);
        this.#drawn = { page, width };
      } catch (error) {
        return request === this.#latestRequest && this.#fail(error);
      }
    }
    this.#viewport.frame.ariaBusy = "false";
    if (boxes.length && (isNewPage || this.#follows)) this.#viewport.scrollTo(boxes[0]);
    else if (isNewPage) this.#viewport.frame.scrollTop = 0;
  }

  async #picture(page, width) {
    const url = `${this.dataset.pictures}?${new URLSearchParams({ page, width, scan: this.dataset.scan })}`;
    await (await fetchWithRetries(url)).blob(); // an image alone can't tell why it failed; it now loads from the cache
    const image = Object.assign(new Image(), { src: url, alt: `Page ${page} of the scan`, draggable: false });
    await image.decode();
    return image;
  }

  #describe() {
    const { pages, page, outlines, basis } = this.#location;
    this.#number.value = this.#page;
    this.#button("previous").disabled = this.#page === 1;
    this.#button("next").disabled = this.#page === pages;
    const here = outlines.filter((outline) => outline.page === this.#page);
    const onward = here.length && outlines.find((outline) => outline.page > this.#page);
    const runsOn = onward ? `The passage runs on to page ${onward.page}.` : here.length > 1 ? "The passage runs on in the next column." : "";
    const unknown = pages === 1 ? NOT_LOCATED[basis]?.replace(/ Pick.*/, "") : NOT_LOCATED[basis];
    this.#showStatus(unknown?.replace("{page}", page) ?? runsOn);
  }

  #fail(error) {
    this.#showStatus(error instanceof ScanError ? error.message : "The scan can’t be fetched just now.", true);
  }

  #showStatus(text, canRetry = false) {
    const status = this.querySelector('[role="status"]');
    if (status.textContent !== text) status.textContent = text;
    this.#button("retry").hidden = !canRetry;
  }
}

customElements.define("scan-pane", ScanPane);
