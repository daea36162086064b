// Putting something beside a span, and never over it.
const EDGE = 8;
const LEAST_HEIGHT = 220;

/** Below the boxes if its `height` fits there, else wherever there is more room; it shrinks to fit. */
export function placeBeside(element, boxes, { gap = 8, height } = {}) {
  if (!boxes.length) return;
  const { offsetTop, width: pageWidth, height: pageHeight } = visualViewport; // less any keyboard on the screen
  const extreme = (choose, side) => choose(...boxes.map((box) => box[side]));
  const [top, bottom] = [extreme(Math.min, "top") - gap, extreme(Math.max, "bottom") + gap];
  const [above, below] = [top - offsetTop - EDGE, offsetTop + pageHeight - bottom - EDGE];
  const wanted = height ?? element.offsetHeight;
  const isBelow = below >= wanted * 0.8 || below >= above;
  const room = isBelow ? below : above;
  // A span as tall as the window leaves room only at its side.
  const isAside = room < Math.min(wanted, LEAST_HEIGHT);
  const used = Math.min(wanted, isAside ? pageHeight - 2 * EDGE : room);
  const left = isAside ? extreme(Math.max, "right") + gap : boxes[0].left - 4 * EDGE;
  Object.assign(element.style, {
    height: height ? `${used}px` : "",
    top: `${isAside ? offsetTop + EDGE : isBelow ? bottom : top - used}px`,
    left: `${Math.max(EDGE, Math.min(left, pageWidth - element.offsetWidth - EDGE))}px`,
  });
}
