/** The verification screen: one document after the other, and the keys that work on it. */
import { all, make, one, within } from "../dom.js";
import { Failure, request, shrug } from "../http.js";
import { nextTab } from "../viewer.js";
import { cells, isCell } from "./cell.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { OWN_VIEWER } from "./marks.js";

/** The claim is renewed this often, until the clerk has been away that long. */
const [RENEWAL, ABSENCE] = [30_000, 600_000];

class Desk {
  /** Is set while a decision is on its way, when keys would act on the wrong document. */
  deciding = false;

  /** @param {HTMLElement} main */
  constructor(main) {
    this.main = main;
    this.problem = one(main, "#problem", HTMLElement);
    /** @type {Draft} */
    this.draft = new Draft(`/verify/${main.dataset.document}`, one(main, "#form", HTMLElement), {
      shown: () => {
        this.problem.textContent = "";
        this.editor.refresh();
      },
      failed: (failure) => this.#complain(failure, failure.status >= 400 && failure.status < 500),
    });
    this.editor = new Editor(main, this.draft, () => this.release());
    main.addEventListener("click", (event) => {
      if (within(event, "#release")) this.release();
      const link = within(event, ".bar a");
      if (link && !this.draft.saved) {
        event.preventDefault();
        this.draft.send().then((saved) => saved && link.click());
      }
    });
    main.addEventListener("submit", (event) => {
      event.preventDefault();
      const form = /** @type {HTMLFormElement} */ (event.target);
      this.#decide(form.dataset.decide ?? "", form.dataset.done ?? "", new FormData(form));
    });
    this.editor.focus(this.editor.nextStop());
    this.#lookAhead();
  }

  /** Releases the document, or leads to what stands in the way. */
  async release() {
    if (!(await this.editor.change())) return;
    const [slip, override] = [cells(this.main, "[data-slip]")[0], this.main.querySelector("#override")];
    if (slip) this.editor.focus(slip);
    else if ("slipBeyond" in this.draft.form.dataset) await this.editor.goTo(this.editor.beyond ?? {});
    else if (override instanceof HTMLDialogElement) override.open || override.showModal();
    else await this.#decide("release", this.main.dataset.released ?? "", new FormData());
  }

  /** Waits for changes that are under way, whose revision the server would otherwise find stale. */
  async renewClaim() {
    if (!this.draft.saved || this.deciding) return;
    const stamp = this.draft.stamp();
    await request(`${this.draft.url}/claim`, stamp).catch((/** @type {Failure} */ failure) => {
      const unchanged = this.draft.saved && !this.deciding && String(stamp) === String(this.draft.stamp());
      if (unchanged && isStale(failure)) this.#complain(failure, true);
    });
  }

  /**
   * @param {string} decision
   * @param {string} done what to say afterwards
   * @param {FormData} details
   */
  async #decide(decision, done, details) {
    if (this.deciding) return;
    this.deciding = true;
    try {
      if (await this.editor.change()) {
        const body = this.draft.stamp();
        details.forEach((value, name) => body.append(name, String(value)));
        const answer = await request(`${this.draft.url}/${decision}${location.search}`, body);
        return turnTo(answer.url, answer.html(), `${done}: ${one(this.main, "h1", HTMLElement).textContent}`);
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      // A finding may have come up since the form was last checked.
      if (error.status === 422) await this.draft.send({ kind: "check" });
      this.#complain(error, isStale(error));
    }
    this.deciding = false;
  }

  /**
   * @param {Failure} failure
   * @param {boolean} final whether only a reload helps
   */
  #complain(failure, final) {
    for (const dialog of all(this.main, "dialog[open]")) /** @type {HTMLDialogElement} */ (dialog).close();
    if (!final) return this.problem.replaceChildren(failure.message);
    const stale = one(this.main, "#stale", HTMLDialogElement);
    one(stale, "p", HTMLElement).replaceWith(make("p", failure.message));
    stale.showModal();
  }

  /** Has the next document's first page drawn while the clerk works on this one. */
  async #lookAhead() {
    await this.main.querySelector("img")?.decode().catch(() => {}); // this one's comes first
    const upcoming = (await request(`/verify/upcoming${location.search}`).catch(shrug))?.json();
    if (!upcoming) return;
    const waiting = one(this.main, "#waiting", HTMLElement);
    one(waiting, "b", HTMLElement).textContent = upcoming.waiting;
    waiting.hidden = false;
    if (upcoming.image) this.ahead = Object.assign(new Image(), { src: upcoming.image });
  }

  /**
   * Returns what a key does, if anything. None of them needs AltGr, or types a
   * character on a German keyboard.
   * @param {KeyboardEvent} event
   * @returns {(() => unknown) | undefined}
   */
  commandFor({ key, code, altKey, ctrlKey, metaKey, shiftKey, target }) {
    const { editor, main } = this;
    if (key === "Enter" && (ctrlKey || metaKey)) return () => this.release();
    if (ctrlKey || metaKey) return undefined; // AltGr counts as Ctrl+Alt on Windows
    if (altKey) {
      // A Mac's Option key changes the character, but not the place of the key.
      const letter = (/^[a-z]$/i.test(key) ? key : code.replace("Key", "")).toLowerCase();
      if (key === "ArrowDown") return () => editor.offerOthers();
      if (key === "PageDown" || key === "PageUp") return () => editor.turnRows(key === "PageUp" ? -1 : 1);
      if (letter === "t") return () => editor.toTable();
      const control = all(main, "[data-key]").find(({ dataset }) => dataset.key === letter);
      return control && (() => control.click());
    }
    const inView = target instanceof Element && target.matches(".view");
    switch (key) {
      case "Enter": return shiftKey ? () => editor.back() : isCell(target) ? () => editor.confirm(target) : undefined;
      case "ArrowDown": return inView ? undefined : () => editor.step(1);
      case "ArrowUp": return inView ? undefined : () => editor.step(-1);
      case "PageDown": return () => this.#scroll(1);
      case "PageUp": return () => this.#scroll(-1);
      case "Escape": return () => (editor.choices.close(), editor.refresh());
      case "F1": return () => one(main, "#keys", HTMLDialogElement).showModal();
      case "F2": return () => editor.offerOthers();
      case "F4": return () => nextTab(one(main, OWN_VIEWER, HTMLElement));
      default: return undefined;
    }
  }

  /** @param {1 | -1} direction */
  #scroll(direction) {
    for (const view of all(this.main, ".view:not([hidden])")) view.scrollTop += direction * view.clientHeight * 0.85;
  }
}

/** @param {Failure} failure */
const isStale = ({ status }) => [401, 403, 404, 409].includes(status);

/**
 * Puts the next document in place without loading the page anew.
 * @param {string} url
 * @param {Document} page
 * @param {string} done
 */
function turnTo(url, page, done) {
  const main = page.querySelector("main.desk");
  if (!(main instanceof HTMLElement)) return location.replace(url);
  history.replaceState(null, "", url);
  document.title = page.title;
  one(document, ".top [name=next]", HTMLInputElement).value = location.pathname + location.search;
  desk.main.replaceWith(main);
  desk = new Desk(main);
  one(main, "#done", HTMLElement).textContent = done;
}

let desk = new Desk(one(document, "main", HTMLElement));
let lastActive = Date.now();

document.addEventListener("keydown", (event) => {
  lastActive = Date.now();
  // A key that is held down must not confirm, release or submit anything.
  if (desk.deciding || (event.repeat && (event.key === "Enter" || event.altKey))) return event.preventDefault();
  const command = event.isComposing || document.querySelector("dialog[open]") ? undefined : desk.commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
}, { capture: true });
document.addEventListener("pointermove", () => (lastActive = Date.now()));
setInterval(() => Date.now() - lastActive < ABSENCE && desk.renewClaim(), RENEWAL);
addEventListener("beforeunload", (event) => {
  if (desk.draft.saved) return;
  desk.draft.send();
  event.preventDefault();
});
