/** @import { Home, PressReply, Problem, Timeline, Update } from "../protocol.ts" */
import { encodeFiles } from "./attach.js";

const RECONNECT_MS = 1_000;
const REQUEST_TIMEOUT_MS = 30_000;

/**
 * @param {{ id: string, thread: string, text: string }} question
 * @param {readonly File[]} files
 */
export async function sendQuestion(question, files) {
  if (files.length === 0) await call("/api/questions", question);
  else await call("/api/questions-with-files", { ...question, files: await encodeFiles(files) });
}

/** @param {{ thread: string, button: string, text?: string, values?: Record<string, string>, entry?: string, said?: string }} press */
export async function sendPress(press) {
  return /** @type {PressReply} */ (await call("/api/press", press)).reply;
}

/** @param {boolean} patient */
export async function fetchHome(patient) {
  return /** @type {Home} */ (await call(`/api/home${patient ? "?patient" : ""}`));
}

/** @param {string} run */
export async function fetchTimeline(run) {
  return /** @type {Timeline} */ (await call(`/api/timeline?${new URLSearchParams({ run })}`));
}

/** @param {string} id */
export function pictureUrl(id) {
  return `/api/picture?${new URLSearchParams({ id })}`;
}

/**
 * Follows a thread, reconnecting for as long as it takes. Returns the function that stops it.
 *
 * @param {string} thread
 * @param {{ onUpdate: (update: Update) => void, onConnection: (connected: boolean) => void }} listeners
 */
export function follow(thread, { onUpdate, onConnection }) {
  /** @type {EventSource | undefined} */
  let source;
  let timer = 0;

  function disconnect() {
    clearTimeout(timer);
    source?.close();
  }

  function connect() {
    disconnect();
    // A browser keeps six connections to a server, so tabs that nobody is looking at must give theirs up.
    if (document.hidden) return;
    source = new EventSource(`/api/events?${new URLSearchParams({ thread })}`);
    source.addEventListener("open", () => onConnection(true));
    source.addEventListener("message", (/** @type {MessageEvent<string>} */ { data }) => {
      /** @type {unknown} */
      const update = JSON.parse(data);
      onUpdate(/** @type {Update} */ (update));
    });
    source.addEventListener("error", () => {
      // Left to itself, an EventSource gives up for good after one reply that is not a stream.
      disconnect();
      timer = setTimeout(connect, RECONNECT_MS);
      onConnection(false);
    });
  }

  connect();
  document.addEventListener("visibilitychange", connect);
  return () => {
    document.removeEventListener("visibilitychange", connect);
    disconnect();
  };
}

/**
 * Throws an error whose message is fit to show.
 *
 * @param {string} path
 * @param {object} [body]
 */
async function call(path, body) {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  let response;
  /** @type {unknown} */
  let reply;
  try {
    response = await fetch(path, { ...post, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    reply = await response.json();
  } catch {
    throw new Error("Footnote cannot be reached. Check that footnote demo is still running.");
  }
  if (!response.ok) throw new Error(/** @type {Problem} */ (reply).error);
  return reply;
}
