// Who corrects in this browser: the name that they gave, and the group that the server chose.

const KEY = "texsense.person";

export function rememberedPerson() {
  return JSON.parse(localStorage.getItem(KEY)) ?? { name: "", group: null };
}

export function rememberPerson(name, group) {
  localStorage.setItem(KEY, JSON.stringify({ name, group }));
}

/** Its key, if it exists: another library may have been served at this address. */
export function ownGroup(groups) {
  const { group } = rememberedPerson();
  return groups.find(({ key }) => key === group)?.key;
}
