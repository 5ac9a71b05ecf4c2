"use strict";

// The package's public face. All else is loaded when it is first used: each file adds a tenth to the import's time.

/** @import * as Public from "../index.cjs" */
/** @import { Calls, Checker } from "./calls.cjs" */
/** @import { Backend } from "./internal.cjs" */

const { version } = require("../../package.json");
const { ConfigError, HooksealError, VerificationError } = require("./errors.cjs");

/** @param {() => Backend} loadBackend */
function createApi(loadBackend) {
  /** @type {Calls | undefined} */
  let loaded;
  const calls = () => (loaded ??= new (require("./calls.cjs").Calls)(loadBackend()));
  /** @type {(verifier: unknown) => Checker | undefined} */
  let checkerOf;

  class Verifier {
    #checker;

    /**
     * @param {Public.Secrets} secrets
     * @param {Public.VerifierOptions | null} [options]
     */
    constructor(secrets, options) {
      this.#checker = calls().openVerifier(secrets, options);
    }

    /** @type {Public.Verifier["verify"]} */
    verify(headers, body, options) {
      return this.#checker.verify(headers, body, options);
    }

    /** @type {Public.Verifier["receive"]} */
    receive(headers, body, options) {
      return this.#checker.receive(headers, body, options);
    }

    /** @type {Public.Verifier["explain"]} */
    explain(headers, body, options) {
      return this.#checker.explain(headers, body, options);
    }

    /** @type {Public.Verifier["challengeResponse"]} */
    challengeResponse(challenge) {
      return this.#checker.challengeResponse(challenge);
    }

    static {
      checkerOf = (verifier) => (verifier instanceof Verifier ? verifier.#checker : undefined);
    }
  }

  class Signer {
    #handle;

    /**
     * @param {Public.Secrets} secrets
     * @param {Public.SignerOptions | null} [options]
     */
    constructor(secrets, options) {
      this.#handle = calls().openSigner(secrets, options);
    }

    /** @type {Public.Signer["sign"]} */
    sign(body, options) {
      return calls().sign(this.#handle, body, options);
    }
  }

  /** @type {(source: unknown, options: any) => import("./adapters/endpoint.cjs").Endpoint} */
  const endpoint = (source, options) =>
    new (require("./adapters/endpoint.cjs").Endpoint)(calls().core, checkerOf, source, options);

  /**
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
    verifyWebhook: (secret, headers, body, now) => calls().verifyWebhook(secret, headers, body, now),
    generateSecret: () => calls().core.call("generate_secret"),
    generateKeyPair: () => calls().core.call("generate_key_pair"),
    providers: () => calls().core.call("providers"),
    version,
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
  Object.defineProperty(Verifier, Symbol.for("hookseal.core"), { get: () => calls().core });
  return { ...api, Verifier, Signer };
}

module.exports = { createApi };
