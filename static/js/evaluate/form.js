import { request } from "../shared/api.js";
import { setOptions } from "../shared/controls.js";
import { byId, el, fill } from "../shared/dom.js";
import { onSubmit } from "../shared/forms.js";

const DEFAULT_METHODS = ["estimates", "glcm", "lbp", "hog", "vgg16", "resnet50"];

export function startForm({ groups, descriptors, studies, onStarted }) {
  const form = byId("start");
  const { group, compare, study, judged_by: judgedBy } = form.elements;
  const choices = groups.map(({ key, name }) => [key, name]);
  setOptions(group, choices);
  setOptions(compare, [["", "No other group"], ...choices]);
  setOptions(study, [["", "Every study and import"], ...studies.map(({ name }) => [name, name])]);

  const methods = new Set([...DEFAULT_METHODS, ...descriptors.map(({ name }) => name)]);
  const boxes = [...methods].map((value) =>
    el("input", { type: "checkbox", value, checked: DEFAULT_METHODS.includes(value) }),
  );
  fill(
    byId("methods"),
    boxes.map((box) => el("label.check", {}, box, box.value)),
  );

  function showJudging() {
    for (const part of form.querySelectorAll("[data-for]")) {
      part.hidden = part.dataset.for !== judgedBy.value;
      part.querySelector("input")?.toggleAttribute("disabled", part.hidden);
    }
  }
  judgedBy.addEventListener("change", showJudging);
  showJudging();
  // A closed panel would hide the field that the browser complains of.
  form.addEventListener("invalid", () => (form.querySelector("details").open = true), true);

  onSubmit(form, async (fields) => {
    const json = {
      ...fields,
      compare: fields.compare ? [fields.compare] : [],
      k: fields.k?.split(/[\s,;]+/).filter(Boolean),
      methods: boxes.filter((box) => box.checked).map((box) => box.value),
    };
    onStarted(await request("POST", "/evaluations", { json }));
  });
}
