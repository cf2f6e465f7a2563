export class ApiError extends Error {
  constructor(status, { field = null, cause, mend = null }) {
    super(cause);
    Object.assign(this, { status, field, mend });
  }

  /** The server is down, starting or busy, so the same request may work in a moment. */
  get passing() {
    return [0, 429].includes(this.status) || this.status > 500;
  }
}

function unreachable() {
  return new ApiError(0, {
    cause: "Texsense is not answering.",
    mend: "Check that the server is still running and that you are online.",
  });
}

function refusal(status, body) {
  const problem = body?.error ?? { cause: `The server answered with error ${status}.` };
  return Object.assign(new ApiError(status, problem), { explained: Boolean(body?.error?.cause) });
}

function address(path, query) {
  const search = String(new URLSearchParams(query));
  return search ? `${path}?${search}` : path;
}

export async function request(method, path, { query, json, ...options } = {}) {
  const response = await fetch(address(path, query), {
    ...options,
    method,
    headers: json && { "Content-Type": "application/json" },
    body: json && JSON.stringify(json),
  }).catch(() => {
    throw unreachable();
  });
  // A proxy's error page is not JSON, and some answers have no body.
  const body = await response.json().catch(() => null);
  if (!response.ok) throw refusal(response.status, body);
  return body;
}

export function get(path, query) {
  return request("GET", path, { query });
}

export async function list(path) {
  return (await get(path)).items;
}

/** Posts [{file, path}] as a form. fetch() cannot report an upload's progress. */
export function postFiles(path, entries, { query, signal, onProgress } = {}) {
  const form = new FormData();
  for (const entry of entries) form.append("file", entry.file, entry.path);
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const transfer = new XMLHttpRequest();
    transfer.open("POST", address(path, query));
    transfer.responseType = "json";
    transfer.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    transfer.onload = () => {
      if (transfer.status < 400) resolve(transfer.response);
      else reject(refusal(transfer.status, transfer.response));
    };
    transfer.onerror = () => reject(unreachable());
    transfer.onabort = () => reject(signal.reason);
    signal?.addEventListener("abort", () => transfer.abort());
    transfer.send(form);
  });
}
