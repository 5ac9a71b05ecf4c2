"use strict";

/** @import { AdapterOptions } from "../../index.cjs" */
/** @import { Checker } from "../calls.cjs" */
/** @import { Core } from "../core.cjs" */
/** @import { AnswerReply, Lines } from "../internal.cjs" */

/**
 * A request as far as it was read.
 * @typedef {object} Arrival
 * @property {unknown} headers
 * @property {Lines} framing the headers that tell of the body
 * @property {string} stream
 * @property {Uint8Array} body
 * @property {AnswerReply} [answer] where the core has heard enough
 */

const { optionsObject, unixSeconds, urlText } = require("../arguments.cjs");
const { NO_BYTES } = require("../frame.cjs");
const { HeaderFilter, headerLines } = require("../headers.cjs");
const { Outcome } = require("../outcome.cjs");
const { BodyBuffer, Stream } = require("./body.cjs");

const OPTION_TYPES = { maxBodyBytes: "number", onRefusal: "function", explain: "boolean" };

/** Takes an adapter's requests through the core's steps. */
class Endpoint {
  #core;
  #checkerOf;
  #source;
  #url;
  /** @type {NonNullable<AdapterOptions<unknown[]>["onRefusal"]>} */
  #onRefusal;
  /** @type {string} */
  #limit;
  #explain;
  #framingFilter;

  /**
   * @param {Core} core
   * @param {(verifier: unknown) => Checker | undefined} checkerOf
   * @param {unknown} source
   * @param {AdapterOptions<unknown[]> | null | undefined} options
   */
  constructor(core, checkerOf, source, options) {
    if (!checkerOf(source) && typeof source !== "function") {
      throw new TypeError("The first argument must be a Verifier, or a function from the request to one.");
    }
    const given = optionsObject(options);
    core.refuseUnknown(options, ["url", ...Object.keys(OPTION_TYPES)]);
    for (const [name, type] of Object.entries(OPTION_TYPES)) {
      const value = Reflect.get(given, name);
      if (value != null && typeof value !== type) throw new TypeError(`${name} must be a ${type}.`);
    }
    const { maxBodyBytes: number, url, onRefusal, explain } = given;
    const framing = core.call("reading_headers");

    this.#core = core;
    this.#checkerOf = checkerOf;
    this.#source = source;
    this.#url = typeof url === "function" ? url : urlText(url);
    this.#onRefusal = onRefusal ?? logRefusal;
    this.#limit = number == null ? core.call("default_max_body_bytes") : core.call("max_body_bytes", { number });
    this.#explain = explain ? "explain" : null;
    this.#framingFilter = new HeaderFilter((name) => framing.includes(name.toLowerCase()));
  }

  /**
   * @param {unknown} headers
   * @param {ConstructorParameters<typeof BodyBuffer>[1]} join
   * @param {(body: BodyBuffer) => string | Promise<string>} fill adds what the body wants, and says how the stream stands
   * @returns {Promise<Arrival>}
   */
  async read(headers, join, fill) {
    const framing = headerLines(headers, this.#framingFilter);
    const allowance = this.#step(framing, 0, Stream.OPEN);
    if (Array.isArray(allowance)) return { headers, framing, stream: Stream.OPEN, body: NO_BYTES, answer: allowance };

    const body = new BodyBuffer(allowance, join);
    const stream = await fill(body);
    // Deciding takes the last step anyway, so the usual request is spared this one, unless a function would run first.
    const isSpared = stream === Stream.ENDED && typeof this.#source !== "function" && typeof this.#url !== "function";
    const answer = isSpared ? null : this.#step(framing, body.size, stream);
    if (Array.isArray(answer)) return { headers, framing, stream, body: NO_BYTES, answer };
    return { headers, framing, stream, body: body.bytes() };
  }

  /**
   * @param {Arrival} arrival
   * @param {{ method?: string, url?: string }} request
   * @param {unknown[]} args for the application's functions
   */
  async decide(arrival, request, args) {
    const outcome = arrival.answer ? new Outcome(arrival.answer, null) : await this.#judge(arrival, request, args);
    const onRefusal = this.#onRefusal;
    if (outcome.error) await onRefusal(outcome.error, ...args);
    return outcome;
  }

  /**
   * Logs an error that has nowhere else to go, and gives the answer for it.
   * @param {unknown} error
   */
  fail(error) {
    console.error(error);
    return new Outcome(this.#core.call("failure"), null);
  }

  /**
   * @param {Lines} lines
   * @param {number} number of bytes read
   * @param {string} stream
   * @returns {number | AnswerReply} how much more to read, or what to answer
   */
  #step(lines, number, stream) {
    return this.#core.call("step", { number, fields: [this.#limit, null, stream], lines });
  }

  /**
   * @param {Arrival} arrival
   * @param {{ method?: string, url?: string }} request
   * @param {unknown[]} args
   */
  async #judge({ headers, framing, stream, body }, { method, url: target = "" }, args) {
    const source = this.#source;
    const found = typeof source === "function" ? await source(...args) : source;
    const verifier = this.#checkerOf(found);
    if (found != null && !verifier) throw new TypeError("The function must give a Verifier, or nothing.");
    const url = typeof this.#url === "function" ? verifier && urlText(await this.#url(...args)) : this.#url;

    const fields = [url, method, String(target), this.#limit, this.#explain, stream, ...framing, null];
    const lines = verifier ? headerLines(headers, this.#explain ? undefined : verifier.filter).map(wireBytes) : [];
    const now = unixSeconds(null, "now");
    const result = this.#core.judge("decide", verifier?.handle ?? null, now, fields, lines, body);
    return Array.isArray(result) ? new Outcome(result, null) : /** @type {Checker} */ (verifier).accepted(result);
  }
}

/** @param {{ code: string, message: string }} error */
function logRefusal(error) {
  console.warn(`hookseal: refused a request: ${error.code}: ${error.message}`);
}

/**
 * HTTP servers give each byte of a header as one character. This turns such text back into the bytes that were sent.
 * @param {string | Uint8Array} value
 */
function wireBytes(value) {
  if (typeof value !== "string" || !/[\x80-\xff]/.test(value) || /[\u0100-\uffff]/.test(value)) return value;
  return Uint8Array.from(value, (character) => character.charCodeAt(0));
}

exports.Endpoint = Endpoint;
