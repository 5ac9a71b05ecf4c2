"use strict";

/** @import { LambdaEvent, LambdaResult, Outcome } from "../../index.cjs" */
/** @import { Endpoint } from "./endpoint.cjs" */

const { Stream, joinBuffers } = require("./body.cjs");

/**
 * For API Gateway's two payload versions, function URLs (version 2) and Application Load Balancers.
 * @param {Endpoint} endpoint
 * @param {Function} handler
 * @returns {(event: LambdaEvent, ...rest: unknown[]) => Promise<unknown>}
 */
function lambdaHandler(endpoint, handler) {
  return async (event, ...rest) => {
    const arrival = await endpoint.read({ ...event.headers, ...event.multiValueHeaders }, joinBuffers, (body) => {
      const text = event.body ?? "";
      // A mapping template or a middleware has parsed it.
      if (typeof text !== "string") return Stream.CONSUMED;
      body.add(Buffer.from(text, event.isBase64Encoded ? "base64" : "utf8"));
      return Stream.KEPT;
    });
    const method = event.httpMethod ?? /** @type {any} */ (event.requestContext)?.http?.method;
    const outcome = await endpoint.decide(arrival, { method, url: `?${query(event)}` }, [event, ...rest]);
    return (outcome.delivery && (await handler(outcome.delivery, event, ...rest))) ?? result(event, outcome);
  };
}

/** @param {LambdaEvent} event */
function isFromLoadBalancer(event) {
  return "elb" in (event.requestContext ?? {});
}

/**
 * Version 2 has the query as it was sent. A load balancer splits it, and version 1 also decodes it.
 * @param {LambdaEvent} event
 */
function query(event) {
  if (event.rawQueryString != null) return event.rawQueryString;
  const encode = isFromLoadBalancer(event) ? String : encodeURIComponent;
  return Object.entries({ ...event.queryStringParameters, ...event.multiValueQueryStringParameters })
    .flatMap(([name, values]) => [values ?? []].flat().map((value) => `${encode(name)}=${encode(value)}`))
    .join("&");
}

/**
 * @param {LambdaEvent} event
 * @param {Outcome} outcome
 * @returns {LambdaResult}
 */
function result(event, { status: statusCode, headers, body }) {
  const answer = { statusCode, body, isBase64Encoded: false };
  // A load balancer that sends lists reads only lists.
  if (!isFromLoadBalancer(event) || !event.multiValueHeaders) return { ...answer, headers };
  const lists = Object.entries(headers).map(([name, value]) => [name, [value]]);
  return { ...answer, multiValueHeaders: Object.fromEntries(lists) };
}

module.exports = { lambdaHandler };
