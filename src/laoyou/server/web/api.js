import { isWord, say } from "./words.js";

export class ApiError extends Error {
  /** @param {{code: string, message: string}} error */
  constructor({ code, message }) {
    super(isWord(code) ? say(code) : message);
    this.code = code;
  }
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof ApiError ? error.message : say("offline");
}

/** Requests made with one key. Closing it ends those in flight, so no answer reaches the next person. */
export class Api {
  #key;
  #ending = new AbortController();

  /** @param {string} key */
  constructor(key, avatar = "default") {
    this.#key = key;
    this.avatar = avatar;
  }

  get closed() {
    return this.#ending.signal.aborted;
  }

  close() {
    this.#ending.abort();
  }

  /**
   * @param {string} path
   * @param {FormData | object} [body]
   */
  async #send(path, body, method = body ? "POST" : "GET") {
    const isJson = body && !(body instanceof FormData);
    const response = await fetch(`api/${path}`, {
      method,
      headers: {
        Authorization: `Bearer ${this.#key}`,
        ...(isJson && { "Content-Type": "application/json" }),
      },
      body: isJson ? JSON.stringify(body) : body,
      signal: this.#ending.signal,
      cache: "no-store",
    });
    if (!response.ok) throw new ApiError((await response.json()).error);
    return response;
  }

  /**
   * @param {string} path
   * @param {FormData | object} [body] makes it a POST
   * @param {string} [method]
   * @returns {Promise<any>}
   */
  async call(path, body, method) {
    const text = await (await this.#send(path, body, method)).text();
    this.#ending.signal.throwIfAborted();
    return text && JSON.parse(text);
  }

  /**
   * @param {string} path
   * @param {object} body
   * @returns {AsyncGenerator<string>} the pieces of a reply
   */
  async *stream(path, body) {
    const response = await this.#send(path, { ...body, avatar_id: this.avatar, stream: true });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let unread = "";
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      const events = (unread + chunk.value).split("\n\n");
      unread = events.pop() ?? "";
      for (const event of events) {
        const { delta, error, reply } = JSON.parse(event.slice("data: ".length));
        if (error) throw new ApiError(error);
        if (reply !== undefined) return;
        yield delta;
      }
    }
    throw new Error("The stream was cut off.");
  }
}
