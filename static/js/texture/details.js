import { only } from "../shared/address.js";
import { get, list } from "../shared/api.js";
import { button, segmented } from "../shared/controls.js";
import { reporting } from "../shared/dialogs.js";
import { el, fill } from "../shared/dom.js";
import { groupName, groupOf } from "../shared/groups.js";
import { correctionForm, ownCorrections, savedNotice } from "./corrections.js";
import { predictionNotice } from "./prediction.js";
import { profile } from "./profile.js";

const NO_VALUES = { values: {}, raters: {}, intervals: {} };

/**
 * The profile in the texture dialog, and the form that corrects it.
 *
 * query, otherGroup    whose values show: the query's group, with a switch to the other one
 * target               the values that the search asks for
 * onLike(values)       searches for more like it; by default, on the search page
 * onCorrected(groups)  called after a save, which may have added a group
 * onNext()             makes it open in the form, and is called to go on after a save
 */
export async function textureDetails(texture, options) {
  const { attributes, query, owner, target = {}, onLike, onCorrected, onNext } = options;
  const body = el("div.stack");
  const actions = el("div.actions");
  let { groups, otherGroup } = options;
  let group = groupOf(query);

  /** A study belongs to the group that the page shows. */
  function scope() {
    const names = group === groupOf(query) ? ["source", "study"] : ["source"];
    return [...only(query, names), ["group", group]];
  }

  async function vectorNow() {
    const { items } = await get("/vectors", [...scope(), ["id", texture.id]]);
    return items[0] ?? NO_VALUES;
  }

  async function moreLikeThis() {
    const like = [...scope(), ["like", texture.id]];
    if (onLike) onLike((await get("/retrieve", [...like, ["k", 1]])).query);
    else location.assign(`/?${new URLSearchParams(like)}`);
  }

  function groupChoice() {
    const keys = [groupOf(query), otherGroup];
    const choice = segmented(
      "Values of",
      keys.map((key) => [key, groupName(groups, key)]),
      (key) => {
        group = key;
        reporting(showProfile)().then(() => body.querySelector(":checked").focus());
      },
    );
    choice.show(group);
    return choice.node;
  }

  async function showProfile(note) {
    const vector = await vectorNow();
    const twoGroups = otherGroup && otherGroup !== groupOf(query);
    fill(
      body,
      note,
      predictionNotice(texture),
      twoGroups ? groupChoice() : null,
      profile(attributes, vector, target, groups.find(({ key }) => key === group)),
    );
    fill(
      actions,
      Object.keys(vector.values).length > 0 &&
        button("More like this", reporting(moreLikeThis), ".primary"),
      owner && button("Correct", focusing(showForm)),
    );
  }

  async function showForm() {
    const [vector, own] = await Promise.all([vectorNow(), ownCorrections(texture, groups)]);
    const form = correctionForm(texture, { attributes, values: vector.values, own, onSaved });
    fill(body, form);
    fill(
      actions,
      button(onNext ? "Save and next" : "Save", () => form.requestSubmit(), ".primary"),
      onNext ? button("Skip", onNext) : button("Cancel", focusing(showProfile)),
    );
  }

  async function onSaved(saved) {
    groups = await list("/groups");
    onCorrected(groups);
    if (onNext) return onNext();
    group = otherGroup = saved.group;
    await focusing(() => showProfile(savedNotice(groupName(groups, group))))();
  }

  /** The button that had the focus is about to go. */
  function focusing(redraw) {
    return reporting(async () => {
      await redraw();
      body.scrollIntoView({ block: "start" });
      (body.querySelector("[type=range]") ?? actions.lastChild).focus({ preventScroll: true });
    });
  }

  await (onNext ? showForm() : showProfile());
  return { body, actions };
}
