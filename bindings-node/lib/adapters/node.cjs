"use strict";

/** @import { Outcome } from "../../index.cjs" */
/** @import { Endpoint } from "./endpoint.cjs" */

const { joinBuffers } = require("./body.cjs");
const { readRequest, releaseWhenAnswered, runHandler } = require("./stream.cjs");

/**
 * @param {Endpoint} endpoint
 * @returns {(req: any, res: any, next: (error?: unknown) => unknown) => Promise<void>}
 */
function middleware(endpoint) {
  return async function hookseal(req, res, next) {
    if (typeof next !== "function") throw new TypeError("next must be the function to run for a genuine event.");
    try {
      const outcome = await receive(endpoint, req, res, [req]);
      if (!outcome.delivery) return send(res, outcome);
    } catch (error) {
      // A next that takes no error is the handler itself, and must not run.
      if (next.length === 0) return send(res, endpoint.fail(error));
      // Express takes anything falsy, "route" and "router" as a wish to go on.
      const isError = error && typeof error !== "string";
      return void next(isError ? error : new Error("A function given to hookseal failed.", { cause: error }));
    }
    await next();
  };
}

/**
 * @param {Endpoint} endpoint
 * @param {Function} handler
 * @returns {(req: any, res: any, ...rest: unknown[]) => Promise<void>}
 */
function listener(endpoint, handler) {
  return async function hookseal(req, res, ...rest) {
    try {
      const outcome = await receive(endpoint, req, res, [req, res, ...rest]);
      if (!outcome.delivery) return send(res, outcome);
      const untouched = res.statusCode;
      let isPiped = false;
      res.once("pipe", () => (isPiped = true));
      const { isDone } = await runHandler(handler, [outcome.delivery, req, res, ...rest]);
      if (!isDone || isPiped || res.headersSent || res.writableEnded) return;
      if (res.statusCode === untouched) send(res, outcome);
      else res.end();
    } catch (error) {
      const failure = endpoint.fail(error);
      if (!res.headersSent) send(res, failure);
      else if (!res.writableEnded) res.destroy();
    }
  };
}

/**
 * @param {Endpoint} endpoint
 * @param {any} req
 * @param {any} res
 * @param {unknown[]} args
 */
async function receive(endpoint, req, res, args) {
  const arrival = await endpoint.read(req.headers, joinBuffers, (body) => readRequest(req, body));
  releaseWhenAnswered(req, res, arrival);
  const outcome = await endpoint.decide(arrival, req, args);
  if (outcome.delivery) req.delivery = outcome.delivery;
  return outcome;
}

/**
 * @param {import("node:http").ServerResponse} res
 * @param {Outcome} outcome
 */
function send(res, { status, headers, body }) {
  res.statusCode = status;
  for (const name in headers) res.setHeader(name, headers[name]);
  res.end(body);
}

module.exports = { listener, middleware };
