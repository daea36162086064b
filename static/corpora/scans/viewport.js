// One scanned page in a scrolling window: its zoom, its outlines, and moving about on it.

const MIN_ZOOM = 0.4;
const MAX_ZOOM = 10;
const MARGIN = 16; // pixels around a passage

export class Viewport {
  zoom = 1; // the page's width, in widths of the window

  constructor(frame, onZoom) {
    this.frame = frame;
    this.page = frame.querySelector(".scan-sheet");
    this.page.addEventListener("pointerdown", (event) => {
      if (event.pointerType === "mouse" && event.button === 0) this.page.setPointerCapture(event.pointerId);
    });
    this.page.addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse" && event.buttons === 1 && this.page.hasPointerCapture(event.pointerId)) {
        frame.scrollBy(-event.movementX, -event.movementY);
      }
    });
    frame.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      const { left, top } = frame.getBoundingClientRect();
      this.zoomBy(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150), event.clientX - left, event.clientY - top);
      onZoom();
    }, { passive: false });
  }

  get pixelsNeeded() {
    return this.frame.clientWidth * this.zoom * devicePixelRatio;
  }

  setZoom(zoom) {
    this.zoom = Math.max(MIN_ZOOM, Math.min(MAX_ZOOM, zoom));
    this.page.style.width = `${this.zoom * 100}%`;
  }

  /** Zoom, keeping still what is at this point of the window. */
  zoomBy(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const { scrollLeft, scrollTop } = this.frame;
    const before = this.zoom;
    this.setZoom(before * factor);
    const growth = this.zoom / before;
    this.frame.scrollTo((scrollLeft + x) * growth - x, (scrollTop + y) * growth - y);
  }

  /** The zoom at which a passage fills the window's width. A few words alone are enlarged no more than a column. */
  zoomFor([left, top, right, bottom]) {
    const isOneLine = bottom - top < 0.025;
    const width = Math.max(right - left, isOneLine ? 0.45 : 0.12);
    return Math.max(1, (1 - (2 * MARGIN) / this.frame.clientWidth) / width);
  }

  scrollTo([left, top, right, bottom]) {
    const { offsetWidth: width, offsetHeight: height } = this.page;
    const spare = this.frame.clientHeight - (bottom - top) * height;
    this.frame.scrollTo(((left + right) * width - this.frame.clientWidth) / 2, top * height - Math.max(MARGIN, spare / 3));
  }

  show(image, boxes) {
    this.page.replaceChildren(image, ...boxes.map(outline));
    this.page.hidden = false;
  }
}

function outline([left, top, right, bottom]) {
  const element = document.createElement("div");
  element.className = "scan-outline";
  element.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${share * 100}%`).join(" ");
  return element;
}
