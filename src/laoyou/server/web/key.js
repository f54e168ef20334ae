/** A page's key. Each page keeps it only once the service has said that it is of the right sort. */
import { byId, onSubmit } from "./dom.js";

/**
 * The key comes after the link's `#`, which no server sees, and leaves the address bar at once.
 * @param {Storage} storage
 * @param {string} name
 */
export function takeKey(storage, name) {
  const linked = new URLSearchParams(location.hash.slice(1)).get("key");
  history.replaceState(null, "", location.pathname);
  addEventListener("hashchange", () => location.reload());
  const typed = sessionStorage.getItem("typed");
  sessionStorage.removeItem("typed");
  return linked ?? typed ?? storage.getItem(name);
}

export function askForKey() {
  const form = byId("key-form", HTMLFormElement);
  form.hidden = false;
  onSubmit(form, () => {
    sessionStorage.setItem("typed", byId("key", HTMLInputElement).value.trim());
    location.reload();
  });
}
