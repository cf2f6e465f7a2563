import { request } from "./api.js";
import { openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { onSubmit } from "./forms.js";

export function askToSignIn() {
  openDialog("prompt", "Sign in", signInForm("h2"));
}

export function signInForm(heading = "h1") {
  const form = el(
    "form.stack",
    {},
    el(heading, {}, "Sign in to Texsense"),
    el(
      "p.muted",
      {},
      "Open the sign-in link that ",
      el("code", {}, "texsense serve"),
      " or ",
      el("code", {}, "texsense demo"),
      " printed in the terminal, or paste the link or its token here.",
    ),
    el(
      "label.field",
      {},
      "Token",
      el("input", { name: "token", type: "password", required: true, autocomplete: "off" }),
    ),
    el("button.primary", {}, "Sign in"),
    el("div.outcome"),
  );
  onSubmit(form, async ({ token = "" }) => {
    const fromLink = URL.parse(token)?.searchParams.get("token");
    await request("POST", "/session", { json: { token: fromLink ?? token.trim() } });
    location.reload();
  });
  return form;
}
