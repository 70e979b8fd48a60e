const authorization = `Bearer ${new URLSearchParams(location.search).get("token")}`;
const UNREACHABLE = "The server does not answer, so nothing was saved or loaded. Is `distress serve` still running?";

function refusal(status, body) {
  return Object.assign(new Error(body?.error ?? UNREACHABLE), { status, columns: body?.columns });
}

async function send(method, path, body) {
  const options = { method, headers: { authorization }, body: body && JSON.stringify(body) };
  const response = await fetch(`/review${path}`, options).catch(() => Promise.reject(refusal(0)));
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

export const call = async (method, path, body) => (await send(method, path, body)).json();

export async function download(path, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await send("GET", path)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export const query = (values) =>
  new URLSearchParams(Object.entries(values).filter(([, value]) => (value ?? "") !== ""));

/** `fetch` cannot report how much of a body it has sent. */
export function upload(file, column, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/review/batches?${query({ name: file.name, text_column: column })}`);
    request.setRequestHeader("authorization", authorization);
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    request.onerror = () => reject(new Error(`${file.name} could not be sent. Is it a file, and is the server running?`));
    request.onload = () =>
      request.status === 201 ? resolve(request.response) : reject(refusal(request.status, request.response));
    request.send(file);
  });
}
