/** Starts the page: the key, then the camera, or a photo where there is none. */
import { Api, ApiError, explain } from "./api.js";
import { openCamera, watch } from "./camera.js";
import { byId, element, onSubmit } from "./dom.js";
import { Door } from "./door.js";
import { isTaken, sitDown, standUp, veil } from "./seat.js";
import { show, switchLanguage, translate } from "./words.js";

/** @typedef {import("./camera.js").Seen} Seen */
/** @typedef {import("./words.js").Word} Word */

const MODELS_POLL_MS = 2000;
const PHOTO_IDLE_MS = 300_000;

const verdict = byId("verdict", HTMLElement);
const keyForm = byId("key-form", HTMLFormElement);

/** The key comes after the link's `#`, which no server sees, and leaves the address bar at once. */
function takeKey() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("key");
  if (linked) sessionStorage.setItem("key", linked);
  history.replaceState(null, "", location.pathname);
  return sessionStorage.getItem("key");
}

function askForKey() {
  show(verdict, "needsKey");
  byId("view", HTMLElement).hidden = true;
  keyForm.hidden = false;
  onSubmit(keyForm, () => {
    sessionStorage.setItem("key", byId("key", HTMLInputElement).value.trim());
    location.reload();
  });
}

/** @param {Api} api */
async function showNotices(api) {
  const { face, text, language, problems } = await api.call("models");
  const isLoading = [face, text].filter((name) => !name).length > problems.length;
  /** @type {[boolean, Word][]} */
  const notices = [
    [isLoading, "loadingModels"],
    [face === "dlib", "weakerFaces"],
    [!language, "noLanguageModel"],
  ];
  const items = notices
    .filter(([holds]) => holds)
    .map(([, word]) => {
      const item = element("li", "");
      show(item, word);
      return item;
    });
  byId("notices", HTMLElement).replaceChildren(
    ...items,
    ...problems.map((/** @type {string} */ p) => element("li", p)),
  );
  if (isLoading) setTimeout(() => showNotices(api), MODELS_POLL_MS);
}

/**
 * @param {string} key
 * @param {Api} api
 */
function useCamera(key, api) {
  const door = new Door(api, () => {}); // the socket's next reply tells the outcome
  /** @type {number | null | undefined} */
  let visit = null;

  function vacate() {
    standUp();
    door.reset();
  }

  /** @param {Seen} seen */
  function onSeen(seen) {
    if (seen.visit !== visit) vacate();
    visit = seen.visit;
    if (seen.error) door.complain(new ApiError(seen.error).message);
    if (seen.token) {
      door.reset();
      sitDown(seen.token, standUp);
    }
    door.offer(seen);
    // With nobody in view the person is most likely looking at their keyboard.
    veil(seen.status === "checking" || seen.status === "ambiguous");
    if (seen.status !== "no_face" || !visit) show(verdict, seen.status, seen.user_name);
  }

  watch(key, onSeen, () => {
    vacate();
    show(verdict, "offline");
  });
}

/**
 * @param {Api} api
 * @param {Word} reason
 */
function usePhoto(api, reason) {
  const photo = byId("photo", HTMLInputElement);
  const leave = byId("leave", HTMLButtonElement);
  let idle = 0;

  function vacate() {
    const token = standUp();
    if (token) new Api(token).call("auth/logout", {}).catch(() => {}); // it may have expired already
    door.reset();
    show(verdict, reason);
    showControls();
  }

  function showControls() {
    leave.hidden = !isTaken();
    byId("photo-choice", HTMLElement).hidden = isTaken();
  }

  /** No camera will see the person go, so stillness ends their visit. */
  function stayAwake() {
    clearTimeout(idle);
    idle = setTimeout(vacate, PHOTO_IDLE_MS);
  }

  const door = new Door(api, (seen) => {
    door.reset();
    door.offer(seen);
    show(verdict, seen.status === "no_face" ? "noFaceInPhoto" : seen.status, seen.user_name);
    if (seen.token) sitDown(seen.token, vacate);
    showControls();
    stayAwake();
  });
  photo.onchange = async () => {
    const [file] = photo.files ?? [];
    if (file) await door.tryPhoto(file);
    photo.value = "";
  };
  leave.onclick = vacate;
  for (const event of ["keydown", "pointerdown"]) addEventListener(event, stayAwake);
  byId("view", HTMLElement).hidden = true;
  vacate();
}

async function start() {
  translate();
  byId("language", HTMLButtonElement).onclick = switchLanguage;
  addEventListener("hashchange", () => takeKey() && location.reload());
  const key = takeKey();
  if (!key) return askForKey();
  const api = new Api(key);
  show(verdict, "connecting");
  try {
    await showNotices(api);
  } catch (error) {
    byId("door-error", HTMLElement).textContent = explain(error);
    return askForKey();
  }
  const missing = await openCamera();
  if (missing) usePhoto(api, missing);
  else useCamera(key, api);
}

start();
