/** Requests to our own server. */

/** An answer that is no success, or none at all: then the status is 0. */
export class Failure extends Error {
  /**
   * @param {number} status
   * @param {string} message is fit to be shown
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Gets an address or, given a body, posts to it. It throws only a Failure.
 * @param {string} url
 * @param {URLSearchParams | FormData} [body]
 */
export async function request(url, body) {
  const headers = { "X-Requested-With": "fetch" };
  let response;
  let text = "";
  try {
    response = await fetch(url, { method: body ? "POST" : "GET", body, headers });
    text = await response.text();
  } catch {
    throw new Failure(0, document.body.dataset.offline ?? "");
  }
  if (!response.ok) {
    const type = response.headers.get("Content-Type") ?? "";
    // Anything else is a proxy's page.
    const said = type.includes("problem+json") ? JSON.parse(text).detail : type.includes("text/plain") && text;
    throw new Failure(response.status, said || `${document.body.dataset.offline} (${response.status})`);
  }
  return { url: response.url, json: () => JSON.parse(text), html: () => new DOMParser().parseFromString(text, "text/html") };
}

/**
 * Lets a request that only adds comfort come to nothing.
 * @param {unknown} error
 */
export function shrug(error) {
  if (!(error instanceof Failure)) throw error;
  return undefined;
}
