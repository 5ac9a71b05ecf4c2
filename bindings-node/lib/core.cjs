"use strict";

/** @import { AnswerReply, Backend, DeliveryReply, Field, Handle, Lines } from "./internal.cjs" */

const { asBytes } = require("./arguments.cjs");
const { Delivery } = require("./delivery.cjs");
const { toError } = require("./errors.cjs");
const { Frame, NO_BYTES, NO_FIELDS } = require("./frame.cjs");

/**
 * The calls of src/calls.rs, over either back end. One frame serves them all: callers gather their fields first, so
 * none of the application's code runs between writing it and reading the reply.
 */
class Core {
  #backend;
  #frame = new Frame();

  /** @param {Backend} backend */
  constructor(backend) {
    this.#backend = backend;
  }

  /**
   * @param {"verifier" | "signer"} className
   * @param {Field[]} secrets
   * @param {Field[]} settings names and values, in turn
   * @returns {Handle}
   */
  open(className, secrets, settings) {
    const frame = this.#frame.write(className, 0, [...secrets, null], settings);
    const handle = this.#backend.open(frame.bytes, frame.length);
    return typeof handle === "string" ? parse(handle) : handle;
  }

  /**
   * @param {string} name
   * @param {{ on?: Handle | null, number?: number, fields?: readonly Field[], lines?: Lines, body?: Uint8Array }} [call]
   * @returns {any}
   */
  call(name, { on = null, number = 0, fields = NO_FIELDS, lines, body = NO_BYTES } = {}) {
    const frame = this.#frame.write(name, number, fields, lines);
    return parse(/** @type {string} */ (this.#backend.call(on, frame.bytes, frame.length, body)));
  }

  /**
   * A call on a request, which gives its event or the answer that it gets instead.
   * @param {"verify" | "receive" | "decide"} name
   * @param {Handle | null} verifier
   * @param {number} now
   * @param {readonly Field[]} fields
   * @param {Lines} lines
   * @param {Uint8Array} body
   * @returns {Delivery | AnswerReply}
   */
  judge(name, verifier, now, fields, lines, body) {
    const frame = this.#frame.write(name, now, fields, lines);
    const reply = this.#backend.call(verifier, frame.bytes, frame.length, body);
    if (reply !== null) {
      /** @type {AnswerReply | { delivery: DeliveryReply }} */
      const value = parse(reply);
      return Array.isArray(value) ? value : new Delivery(this, body, ...value.delivery);
    }

    const idLine = frame.head(0);
    const timestamp = frame.head(1);
    const signed = frame.head(3);
    const id = Number.isNaN(idLine) ? null : lines[2 * idLine + 1];
    return new Delivery(
      this,
      body,
      id === null || typeof id === "string" ? id : new TextDecoder().decode(id),
      Number.isNaN(timestamp) ? null : timestamp,
      frame.head(2),
      (signed & 1) !== 0,
      (signed & 2) !== 0,
    );
  }

  /**
   * @param {unknown} body
   * @returns {Uint8Array}
   */
  bodyBytes(body) {
    const bytes = typeof body === "string" ? this.#backend.utf8(body) : asBytes(body);
    if (bytes === undefined) throw new TypeError(this.call("body_type_message"));
    return bytes;
  }

  /**
   * @param {object | null | undefined} options
   * @param {readonly string[]} known
   */
  refuseUnknown(options, known) {
    for (const name in options) {
      if (!known.includes(name) && Object.hasOwn(options, name) && Reflect.get(options, name) != null) {
        this.call("unknown_option", { fields: [name] });
      }
    }
  }
}

/** @param {string} reply */
function parse(reply) {
  const value = JSON.parse(reply);
  if (Object.hasOwn(value, "error")) throw toError(value.error);
  return value;
}

exports.Core = Core;
