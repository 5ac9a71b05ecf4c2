"use strict";

/** @import { FastifyInstance, FastifyReply, FastifyRequest, RouteOptions } from "fastify" */
/** @import { Delivery, Outcome } from "../../index.cjs" */
/** @import { Endpoint } from "./endpoint.cjs" */

const { Stream, joinBuffers } = require("./body.cjs");
const { readRequest, releaseWhenAnswered, runHandler } = require("./stream.cjs");

/**
 * The plugin holds the route itself, so no mistake in Fastify's scopes can part the handler from its guard, and its
 * way of reading bodies reaches no other route.
 * @param {Endpoint} endpoint
 * @param {Function} handler
 * @returns {(scope: FastifyInstance, options: { route?: Partial<RouteOptions> }) => Promise<void>}
 */
function plugin(endpoint, handler) {
  /** @type {WeakMap<FastifyRequest, Outcome>} */
  const admitted = new WeakMap();
  const outcomeOf = (/** @type {FastifyRequest} */ request) =>
    /** @type {Outcome & { delivery: Delivery }} */ (admitted.get(request));

  /** @type {(request: FastifyRequest, reply: FastifyReply, payload: unknown) => Promise<unknown>} */
  async function guard(request, reply, payload) {
    const arrival = await endpoint.read(request.headers, joinBuffers, async (body) => {
      const stream = await readRequest(payload, body);
      // An earlier hook has put a stream of its own in the request's place, and may have inflated the body.
      return stream === Stream.ENDED && payload !== request.raw ? Stream.KEPT : stream;
    });
    releaseWhenAnswered(request.raw, reply.raw, arrival);
    // With useSemicolonDelimiter, the handler's query can also start at a semicolon.
    const url = request.url.replace(/^([^?#;]*);/, "$1?;");
    const outcome = await endpoint.decide(arrival, { method: request.method, url }, [request, reply]);
    return outcome.delivery ? admitted.set(request, outcome) : void send(reply, outcome);
  }

  /** @type {(request: FastifyRequest, reply: FastifyReply) => Promise<unknown>} */
  async function deliver(request, reply) {
    const outcome = outcomeOf(request);
    const untouched = reply.statusCode;
    // A reply is not yet `sent` while onSend hooks run.
    let isSending = false;
    const sendAsUsual = reply.send;
    reply.send = (payload) => ((isSending = true), sendAsUsual.call(reply, payload));

    const { isDone, value } = await runHandler(handler, [outcome.delivery, request, reply]);
    if (isSending || reply.sent) return reply;
    if (value !== undefined) return value;
    if (!isDone) return reply;
    return reply.statusCode === untouched ? send(reply, outcome) : reply.send();
  }

  return async function hookseal(scope, { route }) {
    // Not an async hook: when one ends, Fastify goes on with any request whose answer has not yet gone out.
    scope.addHook("preParsing", (request, reply, payload, done) => {
      const fail = (/** @type {any} */ cause) => done(cause || new Error("A function given to hookseal failed."));
      guard(request, reply, payload).then((isAdmitted) => isAdmitted && done(), fail);
    });
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser("*", (request, _, done) => done(null, outcomeOf(request).delivery.body));
    scope.route({ method: scope.supportedMethods, url: "/", ...route, handler: deliver });
  };
}

/**
 * @param {FastifyReply} reply
 * @param {Outcome} outcome
 */
function send(reply, { status, headers, body }) {
  // As bytes, to which Fastify adds no charset.
  return reply
    .code(status)
    .headers(headers)
    .send(body ? Buffer.from(body) : undefined);
}

module.exports = { plugin };
