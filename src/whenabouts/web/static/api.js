const NO_ANSWER = "The server does not answer. Is “whenabouts serve” still running?";
const FROM_A_PROXY = [502, 503, 504];

export const connection = { hasFailed: false };

function unanswered() {
  connection.hasFailed = true;
  return Object.assign(new Error(NO_ANSWER), { isUnanswered: true });
}

async function call(address, options) {
  const response = await fetch(address, options).catch((error) => {
    throw error.name === "AbortError" ? error : unanswered();
  });
  if (response.ok) return response;
  if (FROM_A_PROXY.includes(response.status)) throw unanswered();
  const { detail } = await response.json().catch(() => ({ detail: "the server failed; its terminal says why" }));
  throw Object.assign(new Error(sentence(detail)), { status: response.status });
}

// A file's name keeps its letter case.
export const sentence = (text) => `${/^[a-z]+[ ,:]/.test(text) ? text[0].toUpperCase() + text.slice(1) : text}${text.endsWith(".") ? "" : "."}`;
const pairs = (parameters) => Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
export const url = (path, parameters = {}) => `/api/${path}?${new URLSearchParams(pairs(parameters))}`;
export const request = (path, parameters) => call(url(path, parameters));
export const get = async (path, parameters) => (await request(path, parameters)).json();

export function send(path, body, signal, parameters) {
  const type = body instanceof Blob ? "application/octet-stream" : "application/json";
  return call(url(path, parameters), { method: "POST", headers: { "Content-Type": type }, body: body instanceof Blob ? body : JSON.stringify(body), signal });
}

export const post = async (path, body) => (await send(path, body)).json();

let last = Promise.resolve();
let unsaved = 0;

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

// Leaving the page needs a confirmation until this change has been answered.
export function guarded(change) {
  unsaved += 1;
  return change.finally(() => (unsaved -= 1));
}

// What is saved is read and changed one call at a time, so that an old reply never replaces a newer one.
export function inTurn(work) {
  const result = last.then(work);
  last = result.catch(() => {});
  return result;
}

// Gives the export's warnings.
export async function download(moments, format, padding = 0, signal = undefined) {
  const response = await send("export", { moments, format, padding }, signal);
  const href = URL.createObjectURL(await response.blob());
  const [, plain, encoded] = response.headers.get("Content-Disposition").match(/filename(?:="(.*)"|\*=utf-8''(.*))/);
  Object.assign(document.createElement("a"), { href, download: plain ?? decodeURIComponent(encoded) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return JSON.parse(response.headers.get("Whenabouts-Warnings")).map(sentence);
}
