"use strict";

/** @import { Lines } from "./internal.cjs" */

const { asBytes } = require("./arguments.cjs");

/** Senders choose header names, so only so many answers are kept. */
const REMEMBERED_NAMES = 512;

/** Remembers which names the core reads for one provider. */
class HeaderFilter {
  #answers;
  #ask;

  /**
   * @param {(name: string) => boolean} ask
   * @param {Map<string, boolean>} [answers]
   */
  constructor(ask, answers = new Map()) {
    this.#answers = answers;
    this.#ask = ask;
  }

  /** @param {string} name */
  passes(name) {
    let answer = this.#answers.get(name);
    if (answer === undefined) {
      if (this.#answers.size === REMEMBERED_NAMES) this.#answers.clear();
      answer = this.#ask(name);
      this.#answers.set(name, answer);
    }
    return answer;
  }
}

/**
 * The headers whose values are text, bytes or whole numbers, and that pass the filter if there is one.
 * @param {any} headers
 * @param {HeaderFilter} [filter]
 * @returns {Lines}
 */
function headerLines(headers, filter) {
  if (typeof headers !== "object" || headers === null) {
    throw new TypeError("headers must be an object, such as req.headers or Fetch Headers, or a list of pairs.");
  }
  /** @type {Lines} */
  const lines = [];
  if (headers[Symbol.iterator] === undefined) {
    for (const name in headers) {
      if (filter?.passes(name) !== false && Object.hasOwn(headers, name)) addValues(lines, name, headers[name]);
    }
    return lines;
  }
  for (const pair of headers) {
    if (!Array.isArray(pair)) continue;
    const name = textOrBytes(pair[0]);
    if (name === undefined || (typeof name === "string" && filter?.passes(name) === false)) continue;
    addValues(lines, name, pair[1]);
  }
  return lines;
}

/**
 * @param {Lines} lines
 * @param {string | Uint8Array} name
 * @param {unknown} values
 */
function addValues(lines, name, values) {
  if (typeof values === "string") {
    lines.push(name, values);
    return;
  }
  for (const item of Array.isArray(values) ? values : [values]) {
    const value = Number.isSafeInteger(item) || typeof item === "bigint" ? String(item) : textOrBytes(item);
    if (value !== undefined) lines.push(name, value);
  }
}

/** @param {unknown} value */
function textOrBytes(value) {
  return typeof value === "string" ? value : asBytes(value);
}

exports.HeaderFilter = HeaderFilter;
exports.headerLines = headerLines;
