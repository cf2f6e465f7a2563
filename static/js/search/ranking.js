import { only } from "../shared/address.js";
import { ApiError, get, postFiles } from "../shared/api.js";
import { heldImage, isImage } from "./images.js";

const PAGE_ONLY = ["example", "descriptor", "compare"];
const SIMILARITY = ["descriptor", "group", "collection", "label", "colour"];

export function forRetrieve(query) {
  return [...query].filter(([name]) => !PAGE_ONLY.includes(name));
}

export function byDescriptor(query) {
  return query.has("example") && query.has("descriptor");
}

/** One page of results: by the sliders, or by plain similarity to the example. */
export async function ranking(query, offset, k) {
  const paging = Object.entries({ k, offset });
  if (!byDescriptor(query)) return get("/retrieve", [...forRetrieve(query), ...paging]);
  const example = query.get("example");
  const parameters = [...only(query, SIMILARITY), ...paging];
  if (!isImage(example))
    return get("/similar", [["id", example], ...parameters]).catch(noneIfUnindexed);
  return similarToImage(heldImage(example), parameters);
}

/** Not an error to show: the choice of descriptor answers it with an offer to index. */
function noneIfUnindexed(error) {
  if (error.status !== 409) throw error;
  return { total: 0, query: {}, results: [], refusal: error.message };
}

async function similarToImage(image, query) {
  if (!image) {
    throw new ApiError(null, {
      field: "descriptor",
      cause: "A link does not carry the image that was dropped.",
      mend: "Drop it again, or search by the sliders that it set.",
    });
  }
  // The results check for changes every few seconds, which must not upload the image each time.
  const key = JSON.stringify(query);
  if (!image.answers.has(key)) {
    image.answers.set(
      key,
      await postFiles("/similar", [image.entry], { query }).catch(noneIfUnindexed),
    );
  }
  return image.answers.get(key);
}
