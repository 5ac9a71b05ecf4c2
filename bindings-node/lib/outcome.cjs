"use strict";

/** @import { Delivery, Error as HooksealError } from "../index.cjs" */
/** @import { AnswerReply } from "./internal.cjs" */

const { toError } = require("./errors.cjs");

/** What to do with a request. */
class Outcome {
  #cause;
  /** @type {HooksealError | undefined} */
  #error;

  /**
   * @param {AnswerReply} answer
   * @param {Delivery | null} delivery
   */
  constructor([status, headers, body, cause], delivery) {
    this.delivery = delivery;
    this.status = status;
    /** @type {Record<string, string>} */
    this.headers = {};
    for (const [name, value] of headers) this.headers[name] = value;
    this.body = body;
    this.#cause = cause;
  }

  /** Made only when asked for, since its stack trace costs more than the verification. */
  get error() {
    return this.#cause && (this.#error ??= toError(this.#cause));
  }
}

exports.Outcome = Outcome;
