/** The inputs of the form, and what the server says about each. The types mirror packages doc, draft and view. */

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Cell */
/** @typedef {{table?: string, row?: number, field?: string}} Ref */
/** @typedef {{x0: number, y0: number, x1: number, y1: number}} Box */
/** @typedef {{page: number, box: Box}} Place */
/** @typedef {Ref & {kind: string, text?: string, place?: Place}} Change */
/** @typedef {{text: string, box?: Box, or?: string}} Glyph */
/** @typedef {{label: string, why: string, place?: Place, change: Change}} Candidate */
/** @typedef {{place?: Place, read?: Glyph[], others?: Candidate[]}} Evidence */

/**
 * @param {unknown} target
 * @returns {target is Cell}
 */
export function isCell(target) {
  return target instanceof HTMLElement && target.classList.contains("cell");
}

/**
 * @param {ParentNode} root
 * @param {string} [which] narrows the choice, as part of a selector
 */
export function cells(root, which = "") {
  return /** @type {Cell[]} */ ([...root.querySelectorAll(`.cell${which}`)]);
}

/**
 * @param {Cell} cell
 * @returns {Ref}
 */
export function refOf(cell) {
  return JSON.parse(cell.dataset.ref ?? "{}");
}

/**
 * @param {Cell} cell
 * @returns {Evidence}
 */
export function evidenceOf(cell) {
  return JSON.parse(cell.dataset.evidence ?? "{}");
}

/**
 * Returns a cell, unless it is in a row that is not shown.
 * @param {Ref} ref
 */
export function cellAt({ table, row, field }) {
  const found = document.getElementById(table ? `cell-${table}[${row}].${field}` : `cell-${field}`);
  return isCell(found) ? found : undefined;
}
