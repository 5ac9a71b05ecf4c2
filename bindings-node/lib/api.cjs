"use strict";

/** @import * as Public from "../index.cjs" */
/** @import { AnswerReply, Backend, Handle, Host } from "./internal.cjs" */

const { optionalText, optionsObject, secretText, settings, unixSeconds, urlText } = require("./arguments.cjs");
const { Core } = require("./core.cjs");
const { ConfigError, HooksealError, VerificationError } = require("./errors.cjs");
const { HeaderFilter, headerLines } = require("./headers.cjs");
const { Outcome } = require("./outcome.cjs");

const VERIFY_OPTIONS = ["now", "url", "method"];
const SIGN_OPTIONS = ["id", "timestamp", "url", "method", "headers"];
const NO_URL_OR_METHOD = [undefined, undefined];
/** An application may give each tenant a scheme of its own. */
const REMEMBERED_SCHEMES = 256;

/**
 * The package's public face, over either back end.
 * @param {Backend} backend
 */
function createApi(backend) {
  const core = new Core(backend);
  /**
   * What the core has said of each provider or scheme, so that a verifier built for one request need not ask again.
   * @type {Map<string, { readHeaders: Map<string, boolean>, success?: AnswerReply }>}
   */
  const factsByScheme = new Map();
  const standardFilter = filterFor(null);
  /** @type {Host} */
  let host;

  /** @param {string[]} given a verifier's settings */
  function factsFor(given) {
    const scheme = given.find((_, index) => index % 2 === 1 && /^(provider|scheme)$/.test(given[index - 1])) ?? "";
    let facts = factsByScheme.get(scheme);
    if (facts === undefined) {
      if (factsByScheme.size === REMEMBERED_SCHEMES) factsByScheme.clear();
      factsByScheme.set(scheme, (facts = { readHeaders: new Map() }));
    }
    return facts;
  }

  /**
   * @param {Handle | null} verifier nothing for the one-line form
   * @param {Map<string, boolean>} [answers]
   */
  function filterFor(verifier, answers) {
    return new HeaderFilter((name) => core.call("reads_header", { on: verifier, fields: [name] }), answers);
  }

  /**
   * @param {"verifier" | "signer"} className
   * @param {Public.Secrets} secrets
   * @param {string[]} given
   */
  function open(className, secrets, given) {
    return core.open(className, Array.from(Array.isArray(secrets) ? secrets : [secrets], secretText), given);
  }

  /**
   * @param {Public.VerifyOptions | null | undefined} options
   * @returns {[now: number, fields: (string | undefined)[]]}
   */
  function context(options) {
    const { now, url, method } = optionsObject(options);
    core.refuseUnknown(options, VERIFY_OPTIONS);
    return [unixSeconds(now, "now"), [urlText(url), optionalText(method, "method")]];
  }

  class Verifier {
    #handle;
    #facts;
    #filter;

    /**
     * @param {Public.Secrets} secrets
     * @param {Public.VerifierOptions | null} [options]
     */
    constructor(secrets, options) {
      const given = settings(options);
      this.#handle = open("verifier", secrets, given);
      this.#facts = factsFor(given);
      this.#filter = filterFor(this.#handle, this.#facts.readHeaders);
    }

    /** @type {Public.Verifier["verify"]} */
    verify(headers, body, options) {
      return /** @type {Public.Delivery} */ (this.#judge("verify", headers, body, options));
    }

    /** @type {Public.Verifier["receive"]} */
    receive(headers, body, options) {
      const result = this.#judge("receive", headers, body, options);
      return Array.isArray(result) ? new Outcome(result, null) : new Outcome(this.#success(), result);
    }

    /** @type {Public.Verifier["explain"]} */
    explain(headers, body, options) {
      const [number, fields] = context(options);
      const call = { on: this.#handle, number, fields, lines: headerLines(headers), body: core.bodyBytes(body) };
      const [code, message] = core.call("explain", call);
      return { code, message };
    }

    /** @type {Public.Verifier["challengeResponse"]} */
    challengeResponse(challenge) {
      if (typeof challenge !== "string") throw new TypeError("challenge must be a string.");
      return core.call("challenge_response", { on: this.#handle, fields: [challenge] });
    }

    /**
     * @param {"verify" | "receive"} name
     * @param {unknown} headers
     * @param {unknown} body
     * @param {Public.VerifyOptions | null | undefined} options
     */
    #judge(name, headers, body, options) {
      const handle = this.#handle;
      const lines = headerLines(headers, this.#filter);
      const bytes = core.bodyBytes(body);
      if (options == null) return core.judge(name, handle, unixSeconds(null, "now"), NO_URL_OR_METHOD, lines, bytes);
      const [now, fields] = context(options);
      return core.judge(name, handle, now, fields, lines, bytes);
    }

    /** @returns {AnswerReply} */
    #success() {
      return (this.#facts.success ??= core.call("success", { on: this.#handle }));
    }

    static {
      host = {
        core,
        inside(verifier) {
          if (!(verifier instanceof Verifier)) return undefined;
          return { handle: verifier.#handle, filter: verifier.#filter, success: () => verifier.#success() };
        },
      };
    }
  }

  class Signer {
    #handle;

    /**
     * @param {Public.Secrets} secrets
     * @param {Public.SignerOptions | null} [options]
     */
    constructor(secrets, options) {
      this.#handle = open("signer", secrets, settings(options));
    }

    /** @type {Public.Signer["sign"]} */
    sign(body, options) {
      const { id, timestamp, url, method, headers } = optionsObject(options);
      core.refuseUnknown(options, SIGN_OPTIONS);
      const number = unixSeconds(timestamp, "timestamp");
      const fields = [optionalText(id, "id"), urlText(url), optionalText(method, "method")];
      const lines = headerLines(headers ?? {}).map((text) => optionalText(text, "A header to sign") ?? "");
      const call = { on: this.#handle, number, fields, lines, body: core.bodyBytes(body) };
      return Object.fromEntries(core.call("sign", call));
    }
  }

  /** @type {(source: unknown, options: any) => import("./adapters/endpoint.cjs").Endpoint} */
  const endpoint = (source, options) => new (require("./adapters/endpoint.cjs").Endpoint)(host, source, options);

  /**
   * An adapter's file is read when it is first used, which keeps the import short.
   * @param {() => (endpoint: any, handler: any) => any} load
   * @returns {(source: unknown, handler: unknown, options?: unknown) => any}
   */
  const adapter = (load) => (source, handler, options) => {
    const built = endpoint(source, options);
    if (typeof handler !== "function") throw new TypeError("handler must be the function to run for a genuine event.");
    return load()(built, handler);
  };

  /** @type {Omit<typeof Public, "Verifier" | "Signer">} */
  const api = {
    verifyWebhook(secret, headers, body, now) {
      return core.call("verify_webhook", {
        number: unixSeconds(now, "now"),
        fields: [secretText(secret)],
        lines: headerLines(headers, standardFilter),
        body: core.bodyBytes(body),
      });
    },
    generateSecret: () => core.call("generate_secret"),
    generateKeyPair: () => core.call("generate_key_pair"),
    providers: () => core.call("providers"),
    version: core.call("version"),
    webhookMiddleware: (source, options) => require("./adapters/node.cjs").middleware(endpoint(source, options)),
    webhookListener: adapter(() => require("./adapters/node.cjs").listener),
    webhookHandler: adapter(() => require("./adapters/fetch.cjs").fetchHandler),
    webhookPlugin: adapter(() => require("./adapters/fastify.cjs").plugin),
    webhookLambda: adapter(() => require("./adapters/lambda.cjs").lambdaHandler),
    Error: HooksealError,
    ConfigError,
    VerificationError,
  };
  // For this project's tests and demo.
  Object.defineProperty(Verifier, Symbol.for("hookseal.core"), { value: core });
  return { ...api, Verifier, Signer };
}

module.exports = { createApi };
