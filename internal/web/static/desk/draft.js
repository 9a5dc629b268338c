/** Sends a clerk's changes to the server in order, and puts its answers in place. */
import { all, morph, one } from "../dom.js";
import { Failure, request } from "../http.js";
import { cellAt, cells, refOf } from "./cell.js";

/** @typedef {import("./cell.js").Change} Change */
/** @typedef {import("./cell.js").Cell} Cell */

/** How long typing must pause before it is sent, and how long to wait for a server that is away. */
const [TYPING_PAUSE, RETRY_PAUSE] = [250, 2000];

/** The kinds of change after which other rows may stand where the screen has these. */
const SHIFTS = new Set(["insert_row", "join_row", "remove_row", "undo", "check"]);

export class Draft {
  /** @type {Change[]} */
  #unsent = [];
  /** @type {Promise<boolean> | undefined} */
  #sending;
  /** @type {Cell | undefined} the cell with text that is not among the changes yet */
  #typedIn;
  #timer = 0;

  /**
   * @param {string} url of the document's screen
   * @param {HTMLElement} form
   * @param {{shown(): void, failed(failure: Failure): void}} tell
   */
  constructor(url, form, tell) {
    this.url = url;
    this.form = form;
    this.tell = tell;
  }

  /** Says which document and draft the screen shows, so that the server can refuse a stale one. */
  stamp() {
    const { version = "", revision = "" } = this.form.dataset;
    return new URLSearchParams({ version, revision });
  }

  get saved() {
    return !this.#typedIn && this.#unsent.length === 0;
  }

  /** Is true until the screen has caught up with a change of rows. An edit would meanwhile hit the wrong one. */
  get shifting() {
    return this.#unsent.some(({ kind }) => SHIFTS.has(kind));
  }

  /**
   * Reports whether a cell is being typed in, or has a change that the server has not answered.
   * @param {Cell} cell
   */
  isChanging(cell) {
    return "typing" in cell.dataset || this.#unsent.some((change) => cellAt(change) === cell);
  }

  /**
   * Notes that a cell is being typed in. It keeps the clerk's spelling until they leave it.
   * @param {Cell} cell
   */
  type(cell) {
    cell.dataset.typing = "";
    this.#typedIn = cell;
    this.#sendIn(TYPING_PAUSE);
  }

  /**
   * Ends the typing in a cell, and reports whether there was any.
   * @param {Cell} cell
   */
  leave(cell) {
    if (!("typing" in cell.dataset)) return false;
    delete cell.dataset.typing;
    this.#typedIn = cell;
    this.send();
    return true;
  }

  /**
   * Sends what was typed and the given changes. It resolves to whether the server has them all.
   * @param {Change[]} changes
   */
  send(...changes) {
    clearTimeout(this.#timer);
    if (this.#typedIn) this.#unsent.push({ ...refOf(this.#typedIn), kind: "enter", text: this.#typedIn.value });
    this.#typedIn = undefined;
    this.#unsent.push(...changes);
    if (this.#unsent.length > 0) this.#sending ??= this.#drain();
    return this.#sending ?? Promise.resolve(true);
  }

  /** @param {number} pause */
  #sendIn(pause) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), pause);
  }

  async #drain() {
    try {
      let fresh;
      do {
        const [body, count] = [this.stamp(), this.#unsent.length];
        body.set("changes", JSON.stringify(this.#unsent));
        for (const { dataset } of all(this.form, ".grid")) body.set(`row.${dataset.table}`, dataset.shown ?? "");
        fresh = one((await request(`${this.url}/draft`, body)).html(), "#form", HTMLElement);
        this.form.dataset.revision = fresh.dataset.revision;
        this.#unsent.splice(0, count);
      } while (this.#unsent.length > 0); // an answer that is out of date already would undo what the clerk sees
      this.#show(fresh);
      return true;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.status === 0 || error.status >= 500) this.#sendIn(RETRY_PAUSE);
      else this.#unsent = [];
      this.tell.failed(error);
      return false;
    } finally {
      this.#sending = undefined;
    }
  }

  /** @param {HTMLElement} fresh */
  #show(fresh) {
    morph(this.form, fresh);
    for (const cell of cells(this.form, ":not([data-typing])")) {
      if (cell.value === cell.defaultValue) continue;
      cell.value = cell.defaultValue;
      if (cell === document.activeElement) cell.select();
    }
    this.tell.shown();
  }
}
