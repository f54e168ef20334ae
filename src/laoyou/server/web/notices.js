/** What is missing or still loading, and what to do about it. */
import { byId, element } from "./dom.js";
import { worded } from "./words.js";

const POLL_MS = 2000;

/**
 * @param {import("./api.js").Api} api
 * @param {boolean} [inFull] for the operator, who can put it right
 */
export async function showNotices(api, inFull) {
  const { face, text, language, problems } = await api.call("models");
  const isLoading = [face, text].filter((name) => !name).length > problems.length;
  /** @type {[boolean, import("./words.js").Word][]} */
  const notices = [
    [isLoading, "loadingModels"],
    [face === "dlib", "weakerFaces"],
    [problems.length > 0 && !inFull, "missingModel"],
    [!language, "noLanguageModel"],
  ];
  byId("notices", HTMLElement).replaceChildren(
    ...notices.filter(([holds]) => holds).map(([, word]) => worded("li", word)),
    ...(inFull ? problems : []).map((/** @type {string} */ problem) => element("li", problem)),
  );
  if (isLoading) setTimeout(() => showNotices(api, inFull).catch(() => {}), POLL_MS);
}
