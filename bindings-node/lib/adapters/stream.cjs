"use strict";

// What the adapters on Node's own requests and responses share.

/** @import { BodyBuffer } from "./body.cjs" */
/** @import { Arrival } from "./endpoint.cjs" */

const { asBytes } = require("../arguments.cjs");
const { Stream } = require("./body.cjs");

/**
 * Reads a request's body, or finds the copy that an earlier reader kept.
 * @param {any} req
 * @param {BodyBuffer} body
 */
function readRequest(req, body) {
  if (typeof req.read === "function" && !req.readableDidRead && !req.readableEncoding) {
    if (req.readableEnded) return Stream.ENDED;
    return req.destroyed || req.aborted ? Stream.BROKEN : peek(req, body);
  }
  // They are left by another guard; by Cloud Functions, Firebase or NestJS; and by express.raw().
  const rawBody = typeof req.rawBody === "string" ? Buffer.from(req.rawBody) : req.rawBody;
  const copy = asBytes(req.delivery?.body) ?? asBytes(rawBody) ?? asBytes(req.body);
  if (copy === undefined) return Stream.CONSUMED;
  body.add(copy);
  return Stream.KEPT;
}

/**
 * Reads the body and puts it back, so that the handler or a parser can read the stream as usual. A stream takes data
 * back only until it emits "end", which a read of an empty, finished stream would bring on.
 * @param {any} req
 * @param {BodyBuffer} body
 * @returns {Promise<string>}
 */
function peek(req, body) {
  return new Promise((resolve) => {
    /** @param {string} stream */
    function settle(stream) {
      req.off("readable", drain).off("end", finish).off("close", drop).off("error", drop);
      resolve(stream);
      return true;
    }
    function finish() {
      // HTTP/2 ends the stream of a request that was reset, too.
      if (req.aborted) return drop();
      if (body.size > 0 && !req.readableEnded) req.unshift(body.bytes());
      return settle(Stream.ENDED);
    }
    function drop() {
      return settle(Stream.BROKEN);
    }
    function drain() {
      while (req.readableLength > 0) {
        const chunk = req.read();
        body.add(typeof chunk === "string" ? Buffer.from(chunk) : chunk);
        if (!body.wantsMore) return settle(Stream.OPEN);
      }
      // No public property tells that the last byte has come: `complete` does so only on HTTP/1's own requests.
      if (req._readableState?.ended) return finish();
      // It asks for more, and keeps the "readable" listener from doing so later, when the stream may have finished.
      req.read(0);
      return false;
    }

    if (!drain()) req.on("readable", drain).on("end", finish).on("close", drop).on("error", drop);
  });
}

/**
 * Sees to what is left in a request's stream once it is answered.
 * @param {any} req
 * @param {any} res
 * @param {Arrival} arrival
 */
function releaseWhenAnswered(req, res, { stream }) {
  // Node drains a body only if nothing has read from it.
  if (stream === Stream.ENDED) res.once("finish", () => req.resume());
  if (stream !== Stream.OPEN) return;
  if (req.httpVersionMajor === 2) req.stream.once("wantTrailers", () => setImmediate(() => req.stream.close()));
  else res.setHeader("connection", "close");
}

/**
 * Runs a handler whose third parameter is the response, and says whether it has done all that it will. One that takes
 * the response and gives no promise may be waiting for a callback, so its event is not acknowledged for it.
 * @param {Function} handler
 * @param {unknown[]} args
 */
async function runHandler(handler, args) {
  const result = handler(...args);
  return { isDone: handler.length < 3 || typeof result?.then === "function", value: await result };
}

module.exports = { readRequest, releaseWhenAnswered, runHandler };
