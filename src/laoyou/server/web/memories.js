/** One person's facts as they form, and the count to the next refresh. */
import { ApiError, explain } from "./api.js";
import { byId, element } from "./dom.js";
import { day, show } from "./words.js";

const POLL_MS = 1500;
const SHOWN = 200;

const list = byId("facts", HTMLOListElement);
const meter = byId("turns", HTMLProgressElement);
const countdown = byId("countdown", HTMLElement);
const problem = byId("memory-error", HTMLElement);
const actions = byId("memory-actions", HTMLFieldSetElement);
const dialog = byId("clear-dialog", HTMLDialogElement);

export class Memories {
  #api;
  #onExpired;
  #timer;
  #shown = "";

  /**
   * @param {import("./api.js").Api} api
   * @param {() => void} onExpired
   */
  constructor(api, onExpired) {
    this.#api = api;
    this.#onExpired = onExpired;
    this.#timer = setInterval(() => this.update(), POLL_MS);
    actions.disabled = false;
    byId("refresh", HTMLButtonElement).onclick = () => this.#act("memory/extract");
    byId("clear", HTMLButtonElement).onclick = () => dialog.showModal();
    byId("really-clear", HTMLButtonElement).onclick = () => this.#act("memory/clear");
    this.update();
  }

  async update() {
    try {
      const status = await this.#api.call(`memory/status?avatar_id=${encodeURIComponent(this.#api.avatar)}`);
      const turns = status.turns_since_refresh % status.refresh_turns;
      Object.assign(meter, { max: status.refresh_turns, value: turns });
      const isDue = status.turns_since_refresh >= status.refresh_turns && !status.last_error;
      if (isDue || actions.disabled) show(countdown, "refreshing");
      else show(countdown, "countdown", String(status.refresh_turns - turns));
      problem.textContent = status.last_error;
      const version = `${status.last_updated} ${status.fragment_count}`;
      if (version !== this.#shown) await this.#list();
      this.#shown = version;
    } catch (error) {
      this.#fail(error);
    }
  }

  close() {
    clearInterval(this.#timer);
    dialog.close();
    for (const each of [list, countdown, problem]) each.replaceChildren();
    delete countdown.dataset.text;
    meter.value = 0;
    actions.disabled = true;
  }

  /** Items already there are kept, so that only a new fact is seen to arrive. */
  async #list() {
    /** @type {{memories: {id: string, text: string, at: string}[]}} */
    const { memories } = await this.#api.call(
      `memory/list?kind=fact&avatar_id=${encodeURIComponent(this.#api.avatar)}&limit=${SHOWN}`,
    );
    const current = new Set(memories.map(({ id }) => `fact-${id}`));
    for (const item of [...list.children]) if (!current.has(item.id)) item.remove();
    memories.forEach(({ id, text, at }, place) => {
      if (document.getElementById(`fact-${id}`)) return;
      const item = Object.assign(element("li", text), { id: `fact-${id}` });
      item.append(element("time", day(at)));
      list.insertBefore(item, list.children[place] ?? null);
    });
  }

  /** @param {string} path */
  async #act(path) {
    actions.disabled = true;
    show(countdown, "refreshing");
    try {
      await this.#api.call(path, { avatar_id: this.#api.avatar });
    } catch (error) {
      this.#fail(error);
    }
    if (this.#api.closed) return;
    actions.disabled = false;
    await this.update();
  }

  /** @param {unknown} error */
  #fail(error) {
    if (this.#api.closed) return;
    if (error instanceof ApiError && error.code === "unauthorized") this.#onExpired();
    else problem.textContent = explain(error);
  }
}
