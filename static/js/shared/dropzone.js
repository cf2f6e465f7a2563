import { button } from "./controls.js";
import { el, fill } from "./dom.js";
import { errorNotice } from "./states.js";

// A drop that misses the zone would otherwise replace the page with the file.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}

/**
 * Makes `zone` take dropped files and folders, and hands `onFiles` a list of {file, path}.
 * `pickers` maps the text of each button to the attributes of its file input.
 */
export function dropzone(zone, { title, hint, pickers, onFiles }) {
  const problem = el("div");
  function take(entries) {
    fill(problem);
    if (entries.length) onFiles(entries);
    else fill(problem, errorNotice(new Error("There were no files in that.")));
  }
  zone.classList.add("dropzone");
  fill(
    zone,
    el("strong.icon-upload", {}, title),
    el("p.muted", {}, hint),
    el(
      "div.row",
      {},
      Object.entries(pickers).flatMap((picker) => filePicker(...picker, take)),
    ),
    problem,
  );
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    dropped(event.dataTransfer).then(take, (error) => fill(problem, errorNotice(error)));
  });
}

export function withPath(file) {
  return { file, path: file.webkitRelativePath || file.name };
}

export function filePicker(text, attributes, take, style) {
  const input = el("input", { type: "file", hidden: true, ...attributes });
  input.addEventListener("change", () => {
    take([...input.files].map(withPath));
    input.value = "";
  });
  return [button(text, () => input.click(), style), input];
}

async function dropped({ items }) {
  const found = [...items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesBelow(entry) : withPath(item.getAsFile());
    });
  return (await Promise.all(found)).flat();
}

async function filesBelow(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  // Each call gives only the next hundred or so.
  for (;;) {
    const children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!children.length) return found.flat();
    found.push(...(await Promise.all(children.map(filesBelow))));
  }
}
