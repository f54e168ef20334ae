/** The operator's console: devices, people, and trying a still photo. */
import { Api, explain } from "./api.js";
import { byId, element, onSubmit } from "./dom.js";
import { askForKey, takeKey } from "./key.js";
import { showNotices } from "./notices.js";
import { day, say, show, switchLanguage, translate, worded } from "./words.js";

const key = takeKey(sessionStorage, "operator");
const api = new Api(key ?? "");
const problem = byId("problem", HTMLElement);
const people = byId("people", HTMLElement);
const merge = byId("merge", HTMLButtonElement);
const deviceForm = byId("device-form", HTMLFormElement);
const registerForm = byId("register-form", HTMLFormElement);
const photo = byId("photo", HTMLInputElement);
const verdict = byId("verdict", HTMLElement);

/** @type {Map<string, string>} names by id, in the order in which they were ticked */
const chosen = new Map();

/** @param {() => Promise<unknown>} change */
async function act(change) {
  problem.textContent = "";
  try {
    await change();
    await Promise.all([listDevices(), listPeople()]);
  } catch (error) {
    problem.textContent = explain(error);
  }
}

/**
 * @param {string} name
 * @param {(string | false | null)[]} details
 * @param {"revoke" | "erase"} verb
 * @param {string} path what the button deletes
 */
function row(name, details, verb, path) {
  const about = element("div", name);
  about.append(element("small", details.filter(Boolean).join(" · ")));
  const button = worded("button", verb, "quiet");
  button.onclick = () =>
    confirm(say(`${verb}Really`, name)) && act(() => api.call(path, undefined, "DELETE"));
  const item = element("li", "");
  item.append(about, button);
  return item;
}

async function listDevices() {
  const { devices } = await api.call("devices");
  const rows = devices.map((/** @type {any} */ { device_id, name, avatar_id, liveness, person }) => {
    const details = [avatar_id, say(liveness), person && say("inFront", person.user_name)];
    return row(name, details, "revoke", `devices/${device_id}`);
  });
  byId("devices", HTMLElement).replaceChildren(...rows);
}

async function listPeople(cursor = "") {
  const { users, next_cursor } = await api.call(`users?cursor=${cursor}`);
  if (!cursor) {
    people.replaceChildren();
    chosen.clear();
    merge.disabled = true;
  }
  for (const { user_id, user_name, seen_at, has_face, has_pin } of users) {
    const name = user_name ?? user_id;
    const details = [day(seen_at), has_face && say("face"), has_pin && say("pin"), user_id];
    const item = row(name, details, "erase", `users/${encodeURIComponent(user_id)}`);
    const tick = Object.assign(document.createElement("input"), { type: "checkbox", ariaLabel: name });
    tick.onchange = () => {
      if (tick.checked) chosen.set(user_id, name);
      else chosen.delete(user_id);
      merge.disabled = chosen.size !== 2;
    };
    item.prepend(tick);
    people.append(item);
  }
  Object.assign(byId("more", HTMLButtonElement), {
    hidden: !next_cursor,
    onclick: () => listPeople(next_cursor),
  });
}

merge.onclick = () => {
  const [[kept, name], [other_id, otherName]] = chosen;
  if (!confirm(say("mergeReally", `${otherName} → ${name}`))) return;
  act(() => api.call(`users/${encodeURIComponent(kept)}/merge`, { other_id }));
};

onSubmit(deviceForm, () =>
  act(async () => {
    const device = await api.call("devices", Object.fromEntries(new FormData(deviceForm)));
    const link = new URL(`./#key=${device.key}`, location.href).href;
    Object.assign(byId("new-link", HTMLAnchorElement), { href: link, textContent: link });
    byId("new-device", HTMLElement).hidden = false;
    deviceForm.reset();
  }),
);

/**
 * @param {string} route
 * @param {FormData} form
 */
async function sendPhoto(route, form) {
  form.append("frame", photo.files?.[0] ?? "");
  const { status, user_name, token } = await api.call(`auth/${route}`, form);
  if (token) await new Api(token).call("auth/logout", {});
  /** @type {Record<string, import("./words.js").Word>} */
  const words = {
    known: "thisIs",
    familiar: "looksFamiliar",
    stranger: "nobodyKnown",
    ambiguous: "severalFaces",
  };
  show(verdict, words[status] ?? "noFaceInPhoto", user_name);
  registerForm.reset();
  registerForm.hidden = status !== "familiar" && status !== "stranger";
}

photo.onchange = () => {
  registerForm.hidden = true;
  if (photo.files?.length) act(() => sendPhoto("login_face", new FormData()));
};
onSubmit(registerForm, () => {
  const form = new FormData(registerForm);
  form.append("wording", say("theirConsent"));
  act(() => sendPhoto("register_face", form));
});

translate();
byId("language", HTMLButtonElement).onclick = () => {
  switchLanguage();
  if (key) act(async () => {});
};
if (key) await act(() => showNotices(api, true));
if (key && !problem.textContent) {
  sessionStorage.setItem("operator", key);
  byId("panels", HTMLElement).hidden = false;
} else askForKey();
