"use strict";

// Turns the arguments of the public calls into the core's, and its replies into their results.

/** @import * as Public from "../index.cjs" */
/** @import { AnswerReply, Backend, Handle } from "./internal.cjs" */

/**
 * What the core has said of a provider or scheme. It holds no secret.
 * @typedef {{ readHeaders: Map<string, boolean>, success?: AnswerReply }} Facts
 */

const { optionalText, optionsObject, secretText, settings, unixSeconds, urlText } = require("./arguments.cjs");
const { Core } = require("./core.cjs");
const { HeaderFilter, headerLines } = require("./headers.cjs");
const { Outcome } = require("./outcome.cjs");

const VERIFY_OPTIONS = ["now", "url", "method"];
const SIGN_OPTIONS = ["id", "timestamp", "url", "method", "headers"];
const NO_URL_OR_METHOD = [undefined, undefined];
/** An application may give each tenant a scheme of its own. */
const REMEMBERED_SCHEMES = 256;

/** What a `Verifier` holds. */
class Checker {
  #core;
  #facts;

  /**
   * @param {Core} core
   * @param {Handle} handle
   * @param {Facts} facts
   */
  constructor(core, handle, facts) {
    this.#core = core;
    this.#facts = facts;
    this.handle = handle;
    this.filter = filterFor(core, handle, facts.readHeaders);
  }

  /** @type {Public.Verifier["verify"]} */
  verify(headers, body, options) {
    return /** @type {Public.Delivery} */ (this.#judge("verify", headers, body, options));
  }

  /** @type {Public.Verifier["receive"]} */
  receive(headers, body, options) {
    const result = this.#judge("receive", headers, body, options);
    return Array.isArray(result) ? new Outcome(result, null) : this.accepted(result);
  }

  /** @param {Public.Delivery} delivery */
  accepted(delivery) {
    return new Outcome((this.#facts.success ??= this.#core.call("success", { on: this.handle })), delivery);
  }

  /** @type {Public.Verifier["explain"]} */
  explain(headers, body, options) {
    const [number, fields] = this.#context(options);
    const call = { on: this.handle, number, fields, lines: headerLines(headers), body: this.#core.bodyBytes(body) };
    const [code, message] = this.#core.call("explain", call);
    return { code, message };
  }

  /** @type {Public.Verifier["challengeResponse"]} */
  challengeResponse(challenge) {
    if (typeof challenge !== "string") throw new TypeError("challenge must be a string.");
    return this.#core.call("challenge_response", { on: this.handle, fields: [challenge] });
  }

  /**
   * @param {"verify" | "receive"} name
   * @param {unknown} headers
   * @param {unknown} body
   * @param {Public.VerifyOptions | null | undefined} options
   */
  #judge(name, headers, body, options) {
    const core = this.#core;
    const lines = headerLines(headers, this.filter);
    const bytes = core.bodyBytes(body);
    if (options == null) return core.judge(name, this.handle, unixSeconds(null, "now"), NO_URL_OR_METHOD, lines, bytes);
    const [now, fields] = this.#context(options);
    return core.judge(name, this.handle, now, fields, lines, bytes);
  }

  /**
   * @param {Public.VerifyOptions | null | undefined} options
   * @returns {[now: number, fields: (string | undefined)[]]}
   */
  #context(options) {
    const { now, url, method } = optionsObject(options);
    this.#core.refuseUnknown(options, VERIFY_OPTIONS);
    return [unixSeconds(now, "now"), [urlText(url), optionalText(method, "method")]];
  }
}

class Calls {
  /**
   * Shared, so that a verifier built for one request need not ask the core again.
   * @type {Map<string, Facts>}
   */
  #factsByScheme = new Map();
  #standardFilter;

  /** @param {Backend} backend */
  constructor(backend) {
    this.core = new Core(backend);
    this.#standardFilter = filterFor(this.core, null);
  }

  /** @type {(secrets: Public.Secrets, options?: Public.VerifierOptions | null) => Checker} */
  openVerifier(secrets, options) {
    const given = settings(options);
    const handle = this.core.open("verifier", secretList(secrets), given);
    const scheme = given.find((_, index) => index % 2 === 1 && /^(provider|scheme)$/.test(given[index - 1])) ?? "";
    let facts = this.#factsByScheme.get(scheme);
    if (facts === undefined) {
      if (this.#factsByScheme.size === REMEMBERED_SCHEMES) this.#factsByScheme.clear();
      this.#factsByScheme.set(scheme, (facts = { readHeaders: new Map() }));
    }
    return new Checker(this.core, handle, facts);
  }

  /** @type {(secrets: Public.Secrets, options?: Public.SignerOptions | null) => Handle} */
  openSigner(secrets, options) {
    return this.core.open("signer", secretList(secrets), settings(options));
  }

  /** @type {(signer: Handle, body: Public.Body, options?: Public.SignOptions | null) => Record<string, string>} */
  sign(signer, body, options) {
    const { id, timestamp, url, method, headers } = optionsObject(options);
    this.core.refuseUnknown(options, SIGN_OPTIONS);
    const number = unixSeconds(timestamp, "timestamp");
    const fields = [optionalText(id, "id"), urlText(url), optionalText(method, "method")];
    const lines = headerLines(headers ?? {}).map((text) => optionalText(text, "A header to sign") ?? "");
    const call = { on: signer, number, fields, lines, body: this.core.bodyBytes(body) };
    return Object.fromEntries(this.core.call("sign", call));
  }

  /** @type {typeof Public.verifyWebhook} */
  verifyWebhook(secret, headers, body, now) {
    return this.core.call("verify_webhook", {
      number: unixSeconds(now, "now"),
      fields: [secretText(secret)],
      lines: headerLines(headers, this.#standardFilter),
      body: this.core.bodyBytes(body),
    });
  }
}

/** @param {Public.Secrets} secrets */
function secretList(secrets) {
  return Array.from(Array.isArray(secrets) ? secrets : [secrets], secretText);
}

/**
 * @param {Core} core
 * @param {Handle | null} verifier nothing for the one-line form
 * @param {Map<string, boolean>} [answers]
 */
function filterFor(core, verifier, answers) {
  return new HeaderFilter((name) => core.call("reads_header", { on: verifier, fields: [name] }), answers);
}

exports.Calls = Calls;
exports.Checker = Checker;
