import { buffer } from "node:stream/consumers";

import express from "express";
import { webhookMiddleware } from "hookseal";

import { handled, note, port, provider, publicUrl, routes, verifier } from "./shared.mjs";

const handler = [
  express.raw({ type: () => true, limit: "64mb" }),
  (req, res) => res.json(handled(req.delivery, req.body ?? "")),
];

async function acknowledge(req, res) {
  const request = { method: req.method, url: publicUrl };
  const outcome = provider(req.params.name).receive(req.headers, await buffer(req), request);
  if (outcome.delivery) note(outcome.delivery);
  res.writeHead(outcome.status, outcome.headers).end(outcome.body);
}

const app = express();
for (const { path, source, options, ownHandler } of routes((req) => req.params.name)) {
  app.use(path, ownHandler ? acknowledge : [webhookMiddleware(source, options), handler]);
}
app
  .use("/parsed", express.json(), webhookMiddleware(verifier), handler)
  .use("/mounted", express().all("/webhooks", webhookMiddleware(verifier), handler))
  .all("/webhooks_status", (req, res) => res.end())
  .listen(port, "127.0.0.1");
