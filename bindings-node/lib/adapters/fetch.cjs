"use strict";

/** @import { BodyBuffer } from "./body.cjs" */
/** @import { Endpoint } from "./endpoint.cjs" */

const { Stream } = require("./body.cjs");

/**
 * @param {Endpoint} endpoint
 * @param {Function} handler
 * @returns {(request: Request, ...rest: unknown[]) => Promise<Response>}
 */
function fetchHandler(endpoint, handler) {
  return async (incoming, ...rest) => {
    if (typeof incoming?.headers?.get !== "function") {
      throw new TypeError("The request must be a Fetch Request. In Hono it is c.req.raw.");
    }
    const arrival = await endpoint.read(incoming.headers, join, (body) => readRequest(incoming, body));

    // Not clone(): that holds a second copy of the stream, which some runtimes cancel when they collect the first.
    const { url, method, headers, signal } = incoming;
    const again = { method, headers, signal, body: /** @type {BodyInit} */ (arrival.body) };
    const request = arrival.stream === Stream.ENDED ? new Request(url, again) : incoming;
    const outcome = await endpoint.decide(arrival, { method, url }, [request, ...rest]);
    const response = outcome.delivery && (await handler(outcome.delivery, request, ...rest));
    return response ?? new Response(outcome.body || null, { status: outcome.status, headers: outcome.headers });
  };
}

/**
 * @param {Request} request
 * @param {BodyBuffer} body
 */
async function readRequest(request, body) {
  if (request.bodyUsed || request.body?.locked) return Stream.CONSUMED;
  // The host has dropped any body that came with a GET or a HEAD.
  if (!request.body) return Stream.KEPT;
  const reader = request.body.getReader();
  while (body.wantsMore) {
    const chunk = await reader.read().catch(() => undefined);
    if (chunk === undefined) return Stream.BROKEN;
    if (chunk.done) return Stream.ENDED;
    body.add(chunk.value);
  }
  // The stream is left as it is: cancelling it makes some servers close the connection before they answer.
  return Stream.OPEN;
}

/**
 * @param {Uint8Array[]} chunks
 * @param {number} size
 */
function join(chunks, size) {
  const bytes = new Uint8Array(size);
  chunks.reduce((start, chunk) => (bytes.set(chunk, start), start + chunk.length), 0);
  return bytes;
}

module.exports = { fetchHandler };
