import { json } from "node:stream/consumers";

import Fastify from "fastify";
import { webhookPlugin } from "hookseal";

import { handled, port, routes, verifier } from "./shared.mjs";

const handler = (delivery, request) => handled(delivery, request.body ?? "");
const plain = webhookPlugin(verifier, handler);

const app = Fastify({ logger: { level: "error" } })
  .register(plain, { prefix: "/parsed", route: { onRequest: (request) => json(request.raw) } })
  .register(async (mounted) => mounted.register(plain, { prefix: "/webhooks" }), { prefix: "/mounted" })
  .all("/webhooks_status", { onRequest: (request, reply) => reply.send() }, () => {});
for (const { path, source, options, ownHandler } of routes((request) => request.params.name)) {
  app.register(webhookPlugin(source, ownHandler ?? handler, options), { prefix: path });
}

await app.listen({ port, host: "127.0.0.1" });
