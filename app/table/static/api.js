// Talking to the server, which holds every game; and the little that the browser remembers.

/** `body` is sent as JSON, or as it is if it is a file. A failure has the server's words, and its `status`. */
export async function ask(path, { body, method = body === undefined ? "GET" : "POST", signal } = {}) {
  const content = body instanceof Blob ? { body } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${path}`, { method, signal, ...content }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  signal?.throwIfAborted();
  if (!response) throw new Error("The table does not answer: check that offjack table is still running.");
  if (response.ok && answer) return answer;
  const detail = answer?.detail ?? "the table ran into a fault: see its terminal";
  throw Object.assign(new Error(detail), { status: response.status });
}

export function recall(storage, name) {
  try {
    return JSON.parse(storage.getItem(`offjack.2.${name}`));
  } catch {
    return null;
  }
}

export function remember(storage, name, value) {
  try {
    storage.setItem(`offjack.2.${name}`, JSON.stringify(value));
  } catch {
    storage.removeItem(`offjack.2.${name}`); // too big to keep: better none than a stale one
  }
  return value;
}
