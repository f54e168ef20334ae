/** The two ways in: the camera, or a name and a PIN with the camera off. */
import { Api, ApiError } from "./api.js";
import { closeCamera, openCamera, watch } from "./camera.js";
import { byId } from "./dom.js";
import { Door } from "./door.js";
import { sitDown, standUp, veil } from "./seat.js";
import { show } from "./words.js";

/** @typedef {import("./camera.js").Seen} Seen */

const PIN_IDLE_MS = 120_000;
const TAP_IDLE_MS = 15_000;

const verdict = byId("verdict", HTMLElement);
const view = byId("view", HTMLElement);
const look = byId("look", HTMLButtonElement);
const usePin = byId("use-pin", HTMLButtonElement);
const leave = byId("leave", HTMLButtonElement);

export class Kiosk {
  #key;
  #device;
  #door;
  #stopWatching = () => {};
  /** Grows with each change of state, so that a camera that opens too late is closed again. */
  #state = 0;
  #idle = 0;
  #isByPin = false;
  /** @type {number | null | undefined} */
  #visit = null;

  /**
   * @param {string} key
   * @param {{avatar_id: string, wait_for_tap: boolean}} device
   */
  constructor(key, device) {
    this.#key = key;
    this.#device = device;
    // With the camera on, the socket's next reply tells the outcome.
    this.#door = new Door(new Api(key), (seen) => this.#isByPin && this.#enterByPin(seen));
    look.onclick = () => this.#look();
    usePin.onclick = () => this.#askForPin("pinWay");
    leave.onclick = () => this.rest();
    for (const event of ["keydown", "pointerdown"]) {
      addEventListener(event, () => this.#isByPin && this.#restAfter(PIN_IDLE_MS));
    }
  }

  /** Ready for the next person. */
  rest() {
    if (!this.#device.wait_for_tap) return this.#look();
    this.#reset([look, usePin]);
    show(verdict, "waitingForTap");
  }

  /** @param {HTMLElement[]} shown */
  #reset(shown) {
    this.#state += 1;
    this.#isByPin = false;
    clearTimeout(this.#idle);
    this.#stopWatching();
    closeCamera();
    const token = standUp();
    if (token) new Api(token).call("auth/logout", {}).catch(() => {}); // it may have ended already
    this.#door.reset();
    for (const each of [view, look, usePin, leave]) each.hidden = !shown.includes(each);
  }

  /** @param {number} milliseconds */
  #restAfter(milliseconds) {
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.rest(), milliseconds);
  }

  async #look() {
    this.#reset([view, usePin]);
    const state = this.#state;
    show(verdict, "connecting");
    const missing = await openCamera();
    if (state !== this.#state) return view.hidden && closeCamera();
    if (missing) return this.#askForPin(missing);
    if (this.#device.wait_for_tap) this.#restAfter(TAP_IDLE_MS);
    this.#stopWatching = watch(
      this.#key,
      (seen) => this.#onSeen(seen),
      (isRefused) => {
        this.#vacate();
        show(verdict, "offline");
        if (isRefused) location.reload(); // the device was changed or revoked
      },
    );
  }

  #vacate() {
    standUp();
    this.#door.reset();
  }

  /** @param {Seen} seen */
  #onSeen(seen) {
    if (seen.error) return this.#door.complain(new ApiError(seen.error).message);
    if (seen.visit !== this.#visit) {
      const wasSeated = standUp();
      this.#door.reset();
      if (wasSeated && this.#device.wait_for_tap) return this.rest();
    }
    this.#visit = seen.visit;
    if (seen.visit && this.#device.wait_for_tap) this.#restAfter(TAP_IDLE_MS);
    if (seen.token) {
      this.#door.reset();
      sitDown(seen, this.#device.avatar_id, standUp);
    }
    this.#door.offer(seen);
    // With nobody in view the person is most likely looking at their keyboard.
    veil(seen.status !== "known" && seen.status !== "no_face");
    if (seen.prompt) show(verdict, seen.prompt);
    else if (seen.status !== "no_face" || !seen.visit) show(verdict, seen.status, seen.user_name);
  }

  /** @param {import("./words.js").Word} why */
  #askForPin(why) {
    this.#reset([look]);
    this.#isByPin = true;
    this.#door.offerPin();
    this.#restAfter(PIN_IDLE_MS); // no camera will see the person go
    show(verdict, why);
  }

  /** @param {Seen} seen */
  #enterByPin(seen) {
    this.#door.reset();
    [look.hidden, leave.hidden] = [true, false];
    show(verdict, "known", seen.user_name);
    sitDown(seen, this.#device.avatar_id, () => this.rest());
  }
}
