export function number(value) {
  return value.toLocaleString("en");
}

export function count(value, noun, plural = `${noun}s`) {
  return `${number(value)} ${value === 1 ? noun : plural}`;
}

export function bytes(size) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.floor(Math.log10(Math.max(size, 1)) / 3);
  return `${Number((size / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

export function percent(fraction) {
  return `${Math.round(fraction * 100)}%`;
}

export function moment(isoDate) {
  return new Date(isoDate).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function stem(path) {
  return fileName(path).replace(/(?<=.)\.[^.]+$/, "");
}

export function poles({ low, high }) {
  return `1 ${low} – 9 ${high}`;
}
