"use strict";

/** @import { Core } from "./core.cjs" */

/** It skips a byte order mark, and refuses what is not UTF-8 rather than change it. */
const decoder = new TextDecoder("utf-8", { fatal: true });

class Delivery {
  #core;
  // Private, so that logging a delivery does not log its body.
  #body;

  /**
   * @param {Core} core
   * @param {Uint8Array} body
   * @param {string | null} id
   * @param {number | null} timestamp
   * @param {number} keyIndex
   * @param {boolean} idSigned
   * @param {boolean} bodySigned
   */
  constructor(core, body, id, timestamp, keyIndex, idSigned, bodySigned) {
    this.#core = core;
    this.#body = body;
    this.id = id;
    this.timestamp = timestamp;
    this.keyIndex = keyIndex;
    this.idSigned = idSigned;
    this.bodySigned = bodySigned;
  }

  get body() {
    return this.#body;
  }

  /** @returns {any} */
  json() {
    try {
      return JSON.parse(decoder.decode(this.#body));
    } catch {
      // The parser's own message quotes the body.
      return this.#core.call("invalid_json");
    }
  }
}

exports.Delivery = Delivery;
