// One scanned page in a scrolling window: its zoom, its outlines, and moving about on it.
// A box is [left, top, right, bottom], each as a share of the page's width or height.
const MIN_ZOOM = 0.4;
const MAX_ZOOM = 10;
const MARGIN = 16; // pixels around a passage

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class Viewport {
  zoom = 1; // the page's width, in widths of the window
  #page;

  constructor(element, onZoom) {
    this.element = element;
    this.#page = Object.assign(document.createElement("div"), { className: "scan-page", hidden: true });
    element.replaceChildren(this.#page);
    this.#dragToScroll();
    const onWheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      const { left, top } = element.getBoundingClientRect();
      const factor = Math.exp(-clamp(event.deltaY, -30, 30) / 150);
      this.zoomBy(factor, event.clientX - left, event.clientY - top);
      onZoom();
    };
    element.addEventListener("wheel", onWheel, { passive: false });
  }

  #dragToScroll() {
    const page = this.#page;
    page.addEventListener("pointerdown", (event) => {
      if (event.pointerType === "mouse" && event.button === 0) page.setPointerCapture(event.pointerId);
    });
    page.addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse" && event.buttons === 1 && page.hasPointerCapture(event.pointerId)) {
        this.element.scrollBy(-event.movementX, -event.movementY);
      }
    });
  }

  get pixelsNeeded() {
    return this.element.clientWidth * this.zoom * devicePixelRatio;
  }

  setZoom(zoom) {
    this.zoom = clamp(zoom, MIN_ZOOM, MAX_ZOOM);
    this.#page.style.width = `${this.zoom * 100}%`;
  }

  /** Zoom, keeping still what is at this point of the window. */
  zoomBy(factor, x = this.element.clientWidth / 2, y = this.element.clientHeight / 2) {
    const { scrollLeft, scrollTop } = this.element;
    const before = this.zoom;
    this.setZoom(before * factor);
    const growth = this.zoom / before;
    this.element.scrollTo((scrollLeft + x) * growth - x, (scrollTop + y) * growth - y);
  }

  /** The zoom at which a passage fills the window's width. A few words alone are enlarged no more than a column. */
  zoomFor([left, top, right, bottom]) {
    const isOneLine = bottom - top < 0.025;
    const width = Math.max(right - left, isOneLine ? 0.45 : 0.12);
    const usableShare = 1 - (2 * MARGIN) / this.element.clientWidth;
    return Math.max(1, usableShare / width);
  }

  scrollTo([left, top, right, bottom]) {
    const { offsetWidth: width, offsetHeight: height } = this.#page;
    const spareHeight = this.element.clientHeight - (bottom - top) * height;
    const x = ((left + right) * width - this.element.clientWidth) / 2;
    const y = top * height - Math.max(MARGIN, spareHeight / 3);
    this.element.scrollTo(x, y);
  }

  show(image, boxes) {
    this.#page.replaceChildren(image, ...boxes.map(outline));
    this.#page.hidden = false;
  }
}

function outline([left, top, right, bottom]) {
  const element = document.createElement("div");
  element.className = "scan-outline";
  element.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${share * 100}%`).join(" ");
  return element;
}
