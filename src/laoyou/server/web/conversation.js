/** One person's conversation: the latest messages, the greeting, and replies as they stream in. */
import { explain } from "./api.js";
import { byId, element } from "./dom.js";
import { day, language } from "./words.js";

const EARLIER_MESSAGES = 30;

const list = byId("messages", HTMLElement);
const composer = byId("composer", HTMLFieldSetElement);
const input = byId("message", HTMLInputElement);

export class Conversation {
  #api;
  #onTurn;
  #lastDay = "";
  /** Each reply waits for the one before it, so a quick typist's messages keep their order. */
  #queue;

  /**
   * @param {import("./api.js").Api} api
   * @param {() => void} onTurn
   */
  constructor(api, onTurn) {
    this.#api = api;
    this.#onTurn = onTurn;
    composer.disabled = false;
    input.focus({ preventScroll: true });
    this.#queue = this.#showEarlier().then(() => this.#hear("chat/greet", { language }));
  }

  send() {
    const message = input.value.trim();
    if (!message) return;
    input.value = "";
    const bubble = this.#add("user", message);
    this.#queue = this.#queue.then(() => this.#hear("chat", { message }, bubble));
  }

  close() {
    list.replaceChildren();
    input.value = "";
    composer.disabled = true;
  }

  async #showEarlier() {
    try {
      const { messages } = await this.#api.call(
        `history/fetch?avatar_id=${encodeURIComponent(this.#api.avatar)}&limit=${EARLIER_MESSAGES}`,
      );
      const typedMeanwhile = [...list.querySelectorAll(".bubble")];
      list.replaceChildren();
      this.#lastDay = "";
      for (const { role, content, at } of messages.reverse()) {
        if (content && (role === "user" || role === "assistant")) this.#add(role, content, at);
      }
      list.append(...typedMeanwhile);
    } catch (error) {
      this.#fail(error);
    }
  }

  /**
   * @param {string} path
   * @param {object} body
   * @param {Element} [asked] the message that this answers
   */
  async #hear(path, body, asked) {
    if (this.#api.closed) return;
    const bubble = this.#add("assistant", "");
    asked?.after(bubble);
    const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    try {
      for await (const piece of this.#api.stream(path, { ...body, timezone })) {
        bubble.append(piece);
        list.scrollTop = list.scrollHeight;
      }
    } catch (error) {
      if (!bubble.textContent) bubble.remove();
      this.#fail(error);
    }
    this.#onTurn();
  }

  /**
   * @param {string} role
   * @param {string} text
   */
  #add(role, text, at = new Date().toISOString()) {
    if (day(at) !== this.#lastDay) list.append(element("div", day(at), "day"));
    this.#lastDay = day(at);
    return this.#append(element("div", text, `bubble ${role}`));
  }

  /** @param {unknown} error */
  #fail(error) {
    if (!this.#api.closed) this.#append(element("p", explain(error), "error"));
  }

  /** @param {HTMLElement} item */
  #append(item) {
    list.append(item);
    list.scrollTop = list.scrollHeight;
    return item;
  }
}
