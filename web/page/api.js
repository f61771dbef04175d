// Requests to the server.

/** @import { Choice, Listing, Scene, Status, Timeline, Trouble } from "./types.js" */

/** The server's reason for giving no answer. */
export class Refusal extends Error {
  /** @param {Partial<Trouble> & { error: string }} trouble */
  constructor(trouble) {
    super(trouble.error);
    /** @type {Trouble} */
    this.trouble = { hint: null, report: trouble.error, spans: [], patches: [], facelets: null, ...trouble };
  }
}

/**
 * What the server said, if `error` is its refusal. Anything else is a bug, and is thrown on.
 * @param {unknown} error
 */
export function troubleOf(error) {
  if (error instanceof Refusal) return error.trouble;
  throw error;
}

/**
 * @template T
 * @param {"GET" | "POST" | "DELETE"} method
 * @param {string} route
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function request(method, route, body) {
  const content = body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  // A job is cancelled as its tab closes, so that request must outlive the page.
  const sent = fetch(`api/${route}`, { method, keepalive: method === "DELETE", ...content });
  const [response, answer] = await Promise.all([sent, sent.then((it) => it.json())]).catch(() => {
    throw new Refusal({ error: "The server does not answer. Is `puzzlec serve` still running?" });
  });
  if (!response.ok) throw new Refusal(answer);
  return answer;
}

/** @returns {Promise<Status>} */
export const status = () => request("GET", "status");

/** @returns {Promise<Listing>} */
export const list = () => request("GET", "list");

/** @type {(choice: Choice) => Promise<Scene>} */
export const scene = (choice) => request("POST", "scene", choice);

/** @type {(choice: Choice, what: { cycles?: string, facelets?: string, sequence?: string }) => Promise<Timeline>} */
export const play = (choice, what) => request("POST", "play", { ...choice, ...what });
