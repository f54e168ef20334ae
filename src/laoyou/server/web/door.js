/** The way in for someone who is not yet known: giving a name, registering, or a PIN. */
import { explain } from "./api.js";
import { byId, onSubmit } from "./dom.js";
import { say } from "./words.js";

/** @typedef {import("./camera.js").Seen} Seen */

const confirmForm = byId("confirm-form", HTMLFormElement);
const registerForm = byId("register-form", HTMLFormElement);
const pinForm = byId("pin-form", HTMLFormElement);
const answer = byId("answer", HTMLInputElement);
const problem = byId("door-error", HTMLElement);

export class Door {
  #api;
  #onSeen;
  #ticket = "";
  #isNew = false;
  #busy = false;

  /**
   * @param {import("./api.js").Api} api
   * @param {(seen: Seen) => void} onSeen
   */
  constructor(api, onSeen) {
    this.#api = api;
    this.#onSeen = onSeen;
    onSubmit(confirmForm, () => this.#ask("confirm", { ticket: this.#ticket, answer: answer.value }));
    onSubmit(registerForm, () =>
      this.#ask(
        "register_face",
        form({
          ticket: this.#ticket,
          user_name: byId("name", HTMLInputElement).value,
          consent: String(byId("consent", HTMLInputElement).checked),
          wording: say("consent"),
        }),
      ),
    );
    // A name is typed in the clear, for the sake of Chinese keyboards. A PIN is not.
    answer.oninput = () => answer.classList.toggle("secret", /^\d/.test(answer.value));
    onSubmit(pinForm, (button) =>
      this.#ask(button?.id ?? "login_pin", Object.fromEntries(new FormData(pinForm))),
    );
    byId("i-am-new", HTMLButtonElement).onclick = () => {
      this.#isNew = true;
      this.offer({ status: "stranger", ticket: this.#ticket });
    };
  }

  offerPin() {
    pinForm.hidden = false;
  }

  /**
   * A form stays while its person looks down to type, and goes only with `reset`.
   * @param {Seen} seen
   */
  offer({ status, ticket }) {
    if (!ticket) return;
    this.#ticket = ticket;
    // Someone who has begun to register is not interrupted by the question.
    this.#isNew ||= byId("name", HTMLInputElement).value !== "";
    confirmForm.hidden = status !== "familiar" || this.#isNew;
    registerForm.hidden = !confirmForm.hidden;
  }

  /** One person's name and consent must never be sent with the next one's face. */
  reset() {
    for (const each of [confirmForm, registerForm, pinForm]) {
      each.reset();
      each.hidden = true;
    }
    this.#ticket = "";
    this.#isNew = false;
    this.complain("");
  }

  /** @param {string} text */
  complain(text) {
    problem.textContent = text;
  }

  /**
   * @param {string} route
   * @param {FormData | object} body
   */
  async #ask(route, body) {
    if (this.#busy) return;
    this.#busy = true;
    this.complain("");
    try {
      this.#onSeen(await this.#api.call(`auth/${route}`, body));
    } catch (error) {
      this.complain(explain(error));
    } finally {
      this.#busy = false;
    }
  }
}

/** @param {Record<string, string>} fields */
function form(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) data.append(name, value);
  return data;
}
