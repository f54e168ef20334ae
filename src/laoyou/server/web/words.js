/** Showing phrases in the chosen language. */
import { WORDS } from "./phrases.js";

/** @typedef {keyof typeof WORDS} Word */

export let language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

/** @param {Word} word */
export function say(word, value = "") {
  return WORDS[word][language === "zh" ? 0 : 1].replace("{}", () => value);
}

/**
 * @param {string} word
 * @returns {word is Word}
 */
export function isWord(word) {
  return Object.hasOwn(WORDS, word);
}

/**
 * Put a word in an element, so that it follows a change of language.
 * @param {HTMLElement} target
 * @param {Word} word
 */
export function show(target, word, value = "") {
  Object.assign(target.dataset, { text: word, value });
  const text = say(word, value);
  if (target.textContent !== text) target.textContent = text; // or a screen reader repeats it
}

/**
 * @param {string} tag
 * @param {Word} word
 */
export function worded(tag, word, className = "") {
  const made = Object.assign(document.createElement(tag), { className });
  show(made, word);
  return made;
}

/** @param {string} at */
export function day(at) {
  return new Date(at).toLocaleDateString(language, { dateStyle: "medium" });
}

export function translate() {
  document.documentElement.lang = language;
  for (const target of document.querySelectorAll("[data-text], [data-label]")) {
    if (!(target instanceof HTMLElement)) continue;
    const { text, label, value } = target.dataset;
    if (text && isWord(text)) show(target, text, value);
    if (label && isWord(label)) Object.assign(target, { placeholder: say(label), ariaLabel: say(label) });
  }
}

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  localStorage.setItem("language", language);
  translate();
}
