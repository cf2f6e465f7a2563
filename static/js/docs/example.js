import { el } from "../shared/dom.js";

const RECORDED_ORIGIN = "http://127.0.0.1:8000";

/** The recorded call of an operation: a command for this server, and the answer that it got. */
export function example({ responses, "x-codeSamples": samples }) {
  if (!samples) return null;
  const [status, { content = {} }] = Object.entries(responses).find(([code]) => code < 400);
  const [mediaType, media] = Object.entries(content).find(([, each]) => each.examples) ?? [];
  const { value, description, summary } = media?.examples.recorded ?? {};
  const shown = typeof value === "object" ? JSON.stringify(value, null, 2) : (value ?? description);
  return el(
    "div.example",
    {},
    listing("Example", samples[0].source.replace(RECORDED_ORIGIN, location.origin)),
    listing([`Its answer, ${status}`, mediaType && ` · ${mediaType}`], shown ?? "No content."),
    summary && el("p.muted", {}, summary),
  );
}

function listing(title, text) {
  return el(
    "figure",
    {},
    el("figcaption", {}, title),
    el("pre", { tabindex: 0 }, el("code", {}, text)),
  );
}
