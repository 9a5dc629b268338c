/** Shows where a value stands on the page, and why it is trusted or doubted. */
import { all, make, one } from "../dom.js";
import { evidenceOf, refOf } from "./cell.js";

/** @typedef {import("./cell.js").Box} Box */
/** @typedef {import("./cell.js").Place} Place */

/** The document's own viewer, as against its twin's. */
export const OWN_VIEWER = ".viewer:not(.twin)";

/**
 * Makes a rectangle, in a page's points.
 * @param {Box} box
 * @param {string} kind
 * @param {number} [margin]
 */
export function rectangle({ x0, y0, x1, y1 }, kind, margin = 0) {
  const rect = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  assign(rect, { class: kind, x: x0 - margin, y: y0 - margin, width: x1 - x0 + 2 * margin, height: y1 - y0 + 2 * margin, rx: margin });
  return rect;
}

/**
 * @param {Element} element
 * @param {Record<string, string | number>} attributes
 */
function assign(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
}

/**
 * @param {ParentNode} main
 * @param {Place} [place]
 */
const pageOf = (main, place) => place && main.querySelector(`${OWN_VIEWER} .page[data-place="${place.page}"]`);

/**
 * Brings an element to the middle of its view, unless it is well in sight.
 * @param {Element} element
 */
function bringIntoSight(element) {
  const view = element.closest(".view:not([hidden])");
  if (!view) return;
  const [inner, outer, margin] = [element.getBoundingClientRect(), view.getBoundingClientRect(), 64];
  if (inner.top < outer.top + margin || inner.bottom > outer.bottom - margin) view.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
  if (inner.left < outer.left || inner.right > outer.right) view.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
}

/**
 * Marks a place on its page, in place of the last one.
 * @param {ParentNode} main
 * @param {import("./cell.js").Evidence} evidence
 * @param {boolean} follow whether to scroll to it
 */
export function markPlace(main, { place, read = [] }, follow) {
  for (const old of all(main, ".page .place, .page .doubt")) old.remove();
  const layer = pageOf(main, place)?.querySelector("g");
  if (!place || !layer) return;
  const mark = rectangle(place.box, "place", 2.5);
  layer.append(mark, ...read.flatMap(({ box }) => (box ? [rectangle(box, "doubt")] : [])));
  if (follow) bringIntoSight(mark);
}

/**
 * Shows all the evidence for a cell.
 * @param {HTMLElement} main
 * @param {import("./cell.js").Cell} cell
 * @param {boolean} follow
 */
export function showEvidence(main, cell, follow) {
  const [evidence, { table, field }] = [evidenceOf(cell), refOf(cell)];
  markPlace(main, evidence, follow);
  let first = true;
  for (const entry of all(main, "[data-shows]")) {
    if (entry.classList.toggle("shown", !table && entry.dataset.shows === field) && follow && first) {
      bringIntoSight(entry);
      first = false;
    }
  }

  const parts = document.importNode(one(main, "#evidence-parts", HTMLTemplateElement).content, true);
  clip(one(parts, ".clip", SVGSVGElement), pageOf(main, evidence.place), evidence.place?.box);
  const saidAlready = cell.parentElement?.querySelector(".remarks")?.textContent?.includes(cell.title);
  one(parts, ".why", HTMLElement).textContent = saidAlready ? "" : cell.title;
  fill(one(parts, ".read code", HTMLElement), evidence.read?.map(({ text, box, or }) =>
    box ? Object.assign(make("mark", text), { title: [...(or ?? "")].join(" ") }) : text));
  fill(one(parts, ".others span", HTMLElement), evidence.others?.map(({ label }, i) => (i ? ` · ${label}` : label)));
  one(main, "#evidence", HTMLElement).replaceChildren(parts);
}

/**
 * Fills the slot of a line, or drops the line.
 * @param {HTMLElement} slot
 * @param {(Node | string)[]} [content]
 */
function fill(slot, content) {
  if (content) slot.append(...content);
  else slot.parentElement?.remove();
}

/**
 * Cuts a box out of a page's image, so that the eyes need not leave the fields.
 * @param {SVGSVGElement} svg
 * @param {Element | null | undefined} page
 * @param {Box} [box]
 */
function clip(svg, page, box) {
  if (!page || !box) return svg.remove();
  const { width, height } = one(page, "svg", SVGSVGElement).viewBox.baseVal;
  const margin = 2.5;
  assign(svg, { viewBox: [box.x0 - margin, box.y0 - margin, box.x1 - box.x0 + 2 * margin, box.y1 - box.y0 + 2 * margin].join(" ") });
  assign(one(svg, "image", SVGImageElement), { href: one(page, "img", HTMLImageElement).src, width, height });
}
