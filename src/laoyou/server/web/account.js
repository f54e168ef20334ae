/** A person's own say over how they are let in: a PIN, and withdrawing their face. */
import { explain } from "./api.js";
import { byId, onSubmit } from "./dom.js";
import { say } from "./words.js";

const dialog = byId("account-dialog", HTMLDialogElement);
const form = byId("new-pin-form", HTMLFormElement);
const note = byId("account-note", HTMLElement);
const open = byId("account", HTMLButtonElement);

/** @type {{api: import("./api.js").Api, path: string} | null} */
let owner = null;

/**
 * @param {string} route
 * @param {string} method
 * @param {object} body
 * @param {import("./words.js").Word} done
 */
async function act(route, method, body, done) {
  if (!owner) return;
  const { api, path } = owner;
  const outcome = await api.call(`${path}/${route}`, body, method).then(() => say(done), explain);
  if (!api.closed) note.textContent = outcome;
  form.reset();
}

open.onclick = () => dialog.showModal();
byId("account-close", HTMLButtonElement).onclick = () => dialog.close();
byId("withdraw", HTMLButtonElement).onclick = () => act("withdraw_consent", "POST", {}, "withdrawn");
onSubmit(form, () => act("pin", "PUT", { pin: byId("new-pin", HTMLInputElement).value }, "pinSet"));

/**
 * @param {import("./api.js").Api | null} api
 * @param {string} userId
 */
export function setOwner(api, userId = "") {
  owner = api && { api, path: `users/${encodeURIComponent(userId)}` };
  open.hidden = !api;
  dialog.close();
  form.reset();
  note.textContent = "";
}
