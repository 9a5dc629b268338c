/** The fields and tables of one document: where the focus goes, and which change a key makes. */
import { all, one, within } from "../dom.js";
import { request, shrug } from "../http.js";
import { nextTab, reveal } from "../viewer.js";
import { cellAt, cells, evidenceOf, isCell, refOf } from "./cell.js";
import { Choices } from "./choices.js";
import { markPlace, OWN_VIEWER, showEvidence } from "./marks.js";
import { watchPointer } from "./pointing.js";

/** @typedef {import("./cell.js").Cell} Cell */
/** @typedef {import("./cell.js").Change} Change */
/** @typedef {import("./cell.js").Ref} Ref */

/** Keys that follow each other within so many milliseconds are one entry. */
const ONE_ENTRY = 1000;

export class Editor {
  /** @type {Cell | undefined} the cell that has the focus, or had it last */
  current;
  /** @type {Cell[]} the doubtful cells that the clerk has come to, in that order */
  #visited = [];
  #refusedAt = -Infinity;

  /**
   * @param {HTMLElement} main
   * @param {import("./draft.js").Draft} draft
   * @param {() => void} finish is called when the last doubt is cleared
   */
  constructor(main, draft, finish) {
    this.main = main;
    this.draft = draft;
    this.finish = finish;
    this.choices = new Choices(one(main, "#choices", HTMLElement), {
      looked: ({ place }) => place && markPlace(main, { place }, true),
      clicked: ({ changes }) => this.change(...changes),
    });
    main.addEventListener("focusin", ({ target }) => isCell(target) && this.#enter(target));
    main.addEventListener("focusout", ({ target }) => {
      this.choices.close();
      if (isCell(target)) draft.leave(target);
    });
    main.addEventListener("beforeinput", (event) => isCell(event.target) && this.#refusesKey() && event.preventDefault());
    main.addEventListener("input", ({ target }) => isCell(target) && this.#type(target));
    main.addEventListener("click", (event) => {
      const button = within(event, "button");
      if (button?.dataset.row) this.#changeRows(button.dataset.row);
      if (button?.dataset.rows) this.turnRows(Number(button.dataset.rows));
      if (button?.id === "undo") this.change({ kind: "undo" });
      if (button?.id === "spare") button.setAttribute("aria-pressed", String(button.getAttribute("aria-pressed") !== "true"));
    });
    for (const page of all(main, `${OWN_VIEWER} .page:not([data-place="0"])`)) {
      watchPointer(page, main.dataset.document ?? "", (place) => {
        this.current?.focus();
        if (this.current) this.change({ ...refOf(this.current), kind: "point", place });
      });
    }
  }

  /**
   * Moves the focus to a cell or, given none, to the button that releases the document.
   * @param {Cell} [cell]
   */
  focus(cell) {
    if (!cell) return one(this.main, "#release", HTMLElement).focus();
    reveal(cell);
    cell.focus();
    cell.select();
  }

  /**
   * Moves the focus to a cell, and fetches its row first if that is not shown.
   * @param {Ref} ref
   */
  async goTo(ref) {
    if (!cellAt(ref)) {
      this.#askFor(ref);
      if (!(await this.draft.send({ kind: "check" }))) return;
    }
    this.focus(cellAt(ref));
  }

  /**
   * Has the server's next answer show a row.
   * @param {Ref} ref
   */
  #askFor({ table, row }) {
    one(this.main, `#table-${CSS.escape(table ?? "")}`, HTMLElement).dataset.shown = String(row);
  }

  /**
   * Returns a cell that needs a look in the rows that are not shown.
   * @returns {Ref | undefined}
   */
  get beyond() {
    const { beyond } = this.draft.form.dataset;
    return beyond && JSON.parse(beyond);
  }

  /** Returns the next cell that needs a look, going round past the end. */
  nextStop() {
    const { current } = this;
    const stops = cells(this.main, "[data-stop]").filter((cell) => cell !== current);
    return stops.find((cell) => current && current.compareDocumentPosition(cell) & Node.DOCUMENT_POSITION_FOLLOWING) ?? stops[0];
  }

  /** Brings the evidence up to date after the server has answered. */
  refresh() {
    if (this.current?.isConnected) showEvidence(this.main, this.current, false);
  }

  /**
   * Makes changes that take the place of whatever is being typed.
   * @param {Change[]} changes
   */
  change(...changes) {
    this.choices.close();
    if (this.draft.shifting && changes.some(({ kind }) => kind !== "undo")) return Promise.resolve(false);
    if (this.current) this.draft.leave(this.current);
    return this.draft.send(...changes);
  }

  /**
   * While rows are moving, a key would hit the wrong one. The rest of that entry is
   * refused with it, since the tail of an amount would pass for an amount.
   */
  #refusesKey() {
    if (!this.draft.shifting && performance.now() - this.#refusedAt > ONE_ENTRY) return false;
    this.#refusedAt = performance.now();
    Object.assign(one(this.main, "#done", HTMLElement), { textContent: this.main.dataset.tooEarly, className: "refused" });
    return true;
  }

  /** @param {Cell} cell */
  #enter(cell) {
    this.current = cell;
    if ("stop" in cell.dataset && !this.#visited.includes(cell)) this.#visited.push(cell);
    showEvidence(this.main, cell, true);
    cell.closest(".field")?.scrollIntoView({ block: "nearest" }); // with what is said under it
  }

  /** @param {Cell} cell */
  async #type(cell) {
    this.draft.type(cell);
    const [typed, { table, field = "" }] = [cell.value, refOf(cell)];
    if (table || cell.matches(".number") || typed.trim() === "") return this.choices.close();
    const answer = await request(`${this.draft.url}/suggestions?${new URLSearchParams({ field, typed })}`).catch(shrug);
    if (!answer || cell.value !== typed || !("typing" in cell.dataset)) return;
    /** @type {{label: string, fields: Record<string, string>}[]} */
    const suggestions = answer.json();
    this.choices.open(cell, suggestions.map(({ label, fields }) => ({
      label,
      changes: Object.entries(fields).map(([field, text]) => ({ kind: "enter", field, text })),
    })));
  }

  /**
   * Confirms a cell and moves on, without waiting for the server while there is
   * somewhere to go. Only clearing the last doubt finishes the document: from any
   * other cell it takes a second Enter.
   * @param {Cell} cell
   */
  async confirm(cell) {
    if (this.#refusesKey()) return;
    const picked = this.choices.chosen?.changes;
    // Whatever else changes a cell confirms it too, and its text may not be here yet.
    const confirmation = this.draft.isChanging(cell) ? [] : [{ ...refOf(cell), kind: "confirm", text: cell.defaultValue }];
    const saved = this.change(...(picked ?? confirmation));
    const wasDoubted = this.#visited.includes(cell);
    delete cell.dataset.stop;
    const following = !wasDoubted && nextInTable(cell);
    if (following) return this.goTo(following);
    const next = this.nextStop();
    if (next) return this.focus(next);
    if (!(await saved) || document.activeElement !== cell || "stop" in cell.dataset || "typing" in cell.dataset) return;
    const raised = this.nextStop();
    if (!raised && this.beyond) this.goTo(this.beyond);
    else if (raised || !wasDoubted) this.focus(raised);
    else this.finish();
  }

  /** Goes back to the doubtful cell before this one. */
  back() {
    const i = this.#visited.findIndex((cell) => cell === document.activeElement);
    const before = this.#visited.slice(0, i < 0 ? undefined : i).filter((cell) => cell.isConnected).pop();
    if (before) this.focus(before);
  }

  /**
   * Moves through the open list, or else to the field or row above or below.
   * @param {1 | -1} step
   */
  step(step) {
    if (this.choices.isOpen) return this.choices.move(step);
    const cell = document.activeElement;
    const ref = isCell(cell) ? refOf(cell) : {};
    const fields = cells(one(this.main, ".fields", HTMLElement)).filter((field) => field.offsetParent);
    const i = fields.findIndex((field) => field === cell);
    if (ref.row && ref.row + step > 0) return this.goTo({ ...ref, row: Math.min(ref.row + step, rowCount(cell)) });
    const next = i < 0 ? fields.at(step < 0 ? -1 : 0) : fields[i + step];
    if (next) this.focus(next);
  }

  /**
   * Goes to the rows before or after those that are shown.
   * @param {number} direction
   */
  turnRows(direction) {
    const edge = cells(this.main, ":is(.grid:not([hidden]) tr > :nth-child(2) > *)").at(direction < 0 ? 0 : -1);
    if (!edge) return;
    const { row = 0, ...column } = refOf(edge);
    this.goTo({ ...column, row: Math.max(1, Math.min(row + direction, rowCount(edge))) });
  }

  /** Lists the current cell's other candidates, or goes on to the next of them. */
  offerOthers() {
    if (!isCell(document.activeElement) || !this.current) return;
    const { others = [] } = evidenceOf(this.current);
    if (!this.choices.isOpen) this.choices.open(this.current, others.map((other) => ({ ...other, changes: [other.change] })));
    if (this.choices.isOpen) this.choices.move(1);
  }

  /** Goes into the table that is shown or, from there, on to the next. */
  toTable() {
    const tables = this.main.querySelector(".tables");
    if (!tables) return;
    const grid = tables.contains(document.activeElement) ? nextTab(tables) : tables.querySelector(".grid:not([hidden])");
    const first = grid && cells(grid)[0];
    if (first) this.focus(first);
    else one(tables, '[aria-pressed="true"]', HTMLElement).focus();
  }

  /**
   * Inserts, joins or removes a row of the table that is shown.
   * @param {string} kind
   */
  async #changeRows(kind) {
    const grid = one(this.main, ".grid:not([hidden])", HTMLElement);
    const at = this.current && grid.contains(this.current) ? refOf(this.current) : undefined;
    if (this.draft.shifting || (kind !== "insert_row" && !at)) return;
    const [{ table }, row] = [grid.dataset, at?.row ?? rowCount(grid)];
    const then = kind === "insert_row" ? row + 1 : kind === "join_row" ? Math.max(1, row - 1) : row;
    this.#askFor({ table, row: then });
    if (!(await this.change({ kind, table, row }))) return;
    const field = kind === "insert_row" ? refOf(cells(grid)[0]).field : at?.field;
    this.focus(cellAt({ table, field, row: Math.min(then, rowCount(grid)) }));
  }
}

/**
 * Counts all rows of the table that an element lies in, shown or not.
 * @param {Element | null} element
 */
function rowCount(element) {
  return Number(element?.closest(".grid")?.getAttribute("data-count") ?? 0);
}

/**
 * Returns the cell to the right, or the first of the next row.
 * @param {Cell} cell
 * @returns {Ref | undefined}
 */
function nextInTable(cell) {
  const [inRow, { row = 0 }] = [cells(cell.closest("tr") ?? cell), refOf(cell)];
  const right = inRow[inRow.indexOf(cell) + 1];
  if (right) return refOf(right);
  return row < rowCount(cell) ? { ...refOf(inRow[0]), row: row + 1 } : undefined;
}
