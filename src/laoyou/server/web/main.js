/** Starts the camera page, which runs on a device's key. */
import { Api, explain } from "./api.js";
import { byId } from "./dom.js";
import { askForKey, takeKey } from "./key.js";
import { Kiosk } from "./kiosk.js";
import { showNotices } from "./notices.js";
import { show, switchLanguage, translate } from "./words.js";

async function start() {
  translate();
  byId("language", HTMLButtonElement).onclick = switchLanguage;
  const key = takeKey(localStorage, "device");
  const verdict = byId("verdict", HTMLElement);
  if (key) {
    show(verdict, "connecting");
    try {
      const api = new Api(key);
      const device = await api.call("devices/me"); // refuses the operator's key, which is then not kept
      localStorage.setItem("device", key);
      await showNotices(api);
      return new Kiosk(key, device).rest();
    } catch (error) {
      byId("door-error", HTMLElement).textContent = explain(error);
    }
  }
  show(verdict, "needsKey");
  askForKey();
}

start();
