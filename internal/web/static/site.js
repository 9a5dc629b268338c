/** What all pages can do, as their data attributes ask. */
import { all, morph, one, within } from "./dom.js";
import { Failure, request } from "./http.js";
import { showTab, zoom } from "./viewer.js";

document.addEventListener("click", (event) => {
  const button = within(event, "button");
  if (!button) return;
  const { open, confirm: question } = button.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (open || "close" in button.dataset) button.closest("dialog")?.close();
  if (open) one(document, `#${open}`, HTMLDialogElement).showModal();
  if (button.matches(".tabs > *")) showTab(button);
  if ("zoom" in button.dataset) all(document, ".viewer").forEach(zoom);
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !("all" in target.dataset)) return;
  for (const box of all(document, "[name=document][type=checkbox]")) Object.assign(box, { checked: target.checked });
});

/** Moves the secret of a one-time link from the address into its form. */
function takeSecret() {
  const form = document.querySelector("form[data-secret]");
  if (!(form instanceof HTMLFormElement)) return;
  const secret = one(form, "[name=secret]", HTMLInputElement);
  secret.value = location.hash.slice(1) || secret.value;
  history.replaceState(null, "", location.pathname + location.search);
  if (!secret.value) return;
  if (form.dataset.secret === "submit") form.submit();
  // A redirect keeps the fragment, so the secret outlasts a change of language.
  else one(document, "form[data-keep-fragment]", HTMLFormElement).action += `#${secret.value}`;
}
takeSecret();
addEventListener("hashchange", () => location.hash !== "#main" && takeSecret());

/** Keeps a page up to date or says that it is not, and follows the server if it now leads elsewhere. */
async function refresh() {
  const main = one(document, "main", HTMLElement);
  while (main.dataset.refresh) {
    await new Promise((resolve) => setTimeout(resolve, Number(main.dataset.refresh)));
    if (document.hidden) continue;
    const answer = await request(location.href).catch((/** @type {Failure} */ failure) => failure);
    one(document, "#outdated", HTMLElement).hidden = !(answer instanceof Failure);
    if (answer instanceof Failure) {
      if (answer.status === 401) return location.reload(); // which leads through sign-in
      continue;
    }
    const fresh = one(answer.html(), "main", HTMLElement);
    if (fresh.className !== main.className) return location.replace(answer.url);
    morph(main, fresh);
  }
}
refresh();
