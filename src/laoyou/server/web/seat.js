/** Who has the seat. Nothing of one person stays on the screen for the next. */
import { Api } from "./api.js";
import { Conversation } from "./conversation.js";
import { byId, onSubmit } from "./dom.js";
import { Memories } from "./memories.js";

/** @type {{token: string, api: Api, conversation: Conversation, memories: Memories} | null} */
let seated = null;

onSubmit(byId("say-form", HTMLFormElement), () => seated?.conversation.send());

/**
 * @param {string} token
 * @param {() => void} onExpired
 */
export function sitDown(token, onExpired) {
  if (seated?.token === token) return;
  standUp();
  const api = new Api(token);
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
  veil(false);
  return left?.token;
}

/** @param {boolean} hidden */
export function veil(hidden) {
  document.body.classList.toggle("veiled", hidden && seated !== null);
}

export function isTaken() {
  return seated !== null;
}
