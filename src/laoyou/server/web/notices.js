/** What is missing or still loading, and what to do about it. */
import { byId, element } from "./dom.js";
import { worded } from "./words.js";

const POLL_MS = 2000;

/** @param {import("./api.js").Api} api */
export async function showNotices(api) {
  const { face, text, language, problems } = await api.call("models");
  const isLoading = [face, text].filter((name) => !name).length > problems.length;
  /** @type {[boolean, import("./words.js").Word][]} */
  const notices = [
    [isLoading, "loadingModels"],
    [face === "dlib", "weakerFaces"],
    [!language, "noLanguageModel"],
  ];
  byId("notices", HTMLElement).replaceChildren(
    ...notices.filter(([holds]) => holds).map(([, word]) => worded("li", word)),
    ...problems.map((/** @type {string} */ problem) => element("li", problem)),
  );
  if (isLoading) setTimeout(() => showNotices(api).catch(() => {}), POLL_MS);
}
