// Calls to the server that sent this page.

const RETRY_MS = 2000;

export class Refusal extends Error {}

async function call(path, query, options) {
  const response = await fetch(query ? `${path}?${new URLSearchParams(query)}` : path, options);
  if (response.ok) return response.json();
  if (response.status >= 500 || response.status === 429) throw new Error(response.statusText);
  throw new Refusal((await response.json()).detail);
}

export const get = (path, query) => call(path, query);
export const remove = (path, query) => call(path, query, { method: "DELETE" });
export const post = (path, body) =>
  call(path, null, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

export const pause = () => new Promise((resume) => setTimeout(resume, RETRY_MS));

export const inWords = (error) =>
  error instanceof Refusal ? error.message : "The server cannot answer just now.";

// Answers may overtake each other. Each call gives a test of whether it is still the latest.
export function turns() {
  let latest = 0;
  return () => {
    const turn = ++latest;
    return () => turn === latest;
  };
}
