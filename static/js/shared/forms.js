import { fill } from "./dom.js";
import { errorNotice } from "./states.js";

/** The fields that the user filled in. */
export function filledFields(form) {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()));
}

export function markInvalid(form, fieldName) {
  for (const field of form.elements) field.ariaInvalid = field.name === fieldName ? "true" : null;
  form.querySelector("[aria-invalid]")?.focus();
}

/** Runs one action of a form at a time. Disabling its button instead would drop the focus. */
export async function whileBusy(form, action) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    await action();
  } finally {
    form.ariaBusy = null;
  }
}

/** Submits the fields to `send`, and shows what it returns, or its error, in the form's outcome. */
export function onSubmit(form, send) {
  const outcome = form.querySelector(".outcome");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(form, async () => {
      try {
        fill(outcome, await send(Object.fromEntries(filledFields(form))));
        markInvalid(form, null);
      } catch (error) {
        fill(outcome, errorNotice(error));
        markInvalid(form, error.field);
      }
    });
  });
}
