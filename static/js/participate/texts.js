let texts = {};

export function useTexts(session) {
  texts = session.texts;
  document.documentElement.lang = session.language;
  document.documentElement.dir = session.direction;
  document.title = say("title");
}

/** One of the study's texts, with its {placeholders} filled in. */
export function say(key, values = {}) {
  return (texts[key] ?? "").replace(/\{(\w+)\}/g, (placeholder, name) =>
    Object.hasOwn(values, name) ? values[name] : placeholder,
  );
}
