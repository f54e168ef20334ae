/** Who has the seat. Nothing of one person stays on the screen for the next. */
import { setOwner } from "./account.js";
import { Api } from "./api.js";
import { Conversation } from "./conversation.js";
import { byId, onSubmit } from "./dom.js";
import { Memories } from "./memories.js";

/** @type {{token: string, api: Api, conversation: Conversation, memories: Memories} | null} */
let seated = null;

onSubmit(byId("say-form", HTMLFormElement), () => seated?.conversation.send());

/**
 * @param {import("./camera.js").Seen} seen
 * @param {string} avatar
 * @param {() => void} onExpired
 */
export function sitDown({ token, user_id }, avatar, onExpired) {
  if (!token || seated?.token === token) return;
  standUp();
  const api = new Api(token, avatar);
  setOwner(api, user_id);
  const memories = new Memories(api, onExpired);
  seated = { token, api, memories, conversation: new Conversation(api, () => memories.update()) };
}

/** @returns {string | undefined} the token of the person who was there */
export function standUp() {
  const left = seated;
  seated = null;
  left?.api.close();
  left?.conversation.close();
  left?.memories.close();
  setOwner(null);
  veil(false);
  return left?.token;
}

/** @param {boolean} hidden */
export function veil(hidden) {
  document.body.classList.toggle("veiled", hidden && seated !== null);
}
