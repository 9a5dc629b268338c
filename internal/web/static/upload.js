/** Sends each dropped or chosen file as a batch of its own, and follows its stage. */
import { make, one } from "./dom.js";
import { Failure, request, shrug } from "./http.js";

const form = one(document, "#upload", HTMLFormElement);
const chooser = one(form, "[type=file]", HTMLInputElement);
const zone = one(form, ".drop", HTMLElement);

/** How long to wait for a server that is away. */
const RETRY_PAUSE = 5000;

/** @param {string} id */
const template = (id) => document.importNode(one(document, id, HTMLTemplateElement).content, true);

/**
 * @param {HTMLElement} row
 * @param {{stage: string, reason?: string}} batch
 */
function show(row, { stage, reason }) {
  one(row, "span", HTMLElement).replaceWith(one(template("#stages"), `[data-stage="${stage}"]`, HTMLElement));
  if (reason) row.append(make("small", reason));
}

// Files go one after the other, and so do the looks at them: a browser has only
// a few connections to a server.
let [sending, following, unsent] = [Promise.resolve(), Promise.resolve(), 0];

/** @param {File} file */
function add(file) {
  const row = one(template("#upload-row"), "li", HTMLElement);
  const link = Object.assign(one(row, "a", HTMLAnchorElement), { textContent: file.name });
  const scenario = one(form, "[name=scenario]", HTMLSelectElement).value;
  const body = new FormData();
  body.append("priority", one(form, "[name=priority]", HTMLSelectElement).value);
  body.append("file", file);
  show(row, { stage: "sending" });
  one(form, ".uploads", HTMLElement).prepend(row);
  unsent++;
  sending = sending.then(async () => {
    try {
      const batch = (await request(`/api/v1/scenarios/${encodeURIComponent(scenario)}/batches`, body)).json();
      link.href = `/documents?q=${batch.id}`;
      show(row, { stage: "processing" });
      follow(row, batch.id);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      show(row, { stage: "exceptions", reason: error.message });
    } finally {
      unsent--;
    }
  });
}

/**
 * @param {HTMLElement} row
 * @param {string} id
 */
function follow(row, id) {
  following = following.then(async () => {
    const batch = (await request(`/api/v1/batches/${id}?wait=2s`).catch(shrug))?.json();
    if (batch?.stage === "processing") follow(row, id);
    else if (batch) show(row, batch);
    else setTimeout(() => follow(row, id), RETRY_PAUSE);
  });
}

chooser.addEventListener("change", () => {
  [...(chooser.files ?? [])].forEach(add);
  chooser.value = "";
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  [...(event.dataTransfer?.files ?? [])].forEach(add);
});
addEventListener("beforeunload", (event) => unsent > 0 && event.preventDefault());
