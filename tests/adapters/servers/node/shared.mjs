import { createHash } from "node:crypto";
import { appendFileSync } from "node:fs";

import { Verifier } from "hookseal";

export const port = Number(process.env.PORT);
export const verifier = new Verifier(process.env.HOOKSEAL_SECRET);
export const publicUrl = "https://hooks.example.com/in";

const endpoints = new Map([
  ["a", verifier],
  ["b", new Verifier(process.env.HOOKSEAL_SECRET_B)],
  ["mistaken", process.env.HOOKSEAL_SECRET],
]);

function endpoint(name) {
  if (name === "broken") throw new Error("the lookup failed");
  return endpoints.get(name);
}

export function provider(name) {
  const { secret, options } = JSON.parse(process.env.VERIFIERS)[name];
  const { verify_token: verifyToken, ...others } = options;
  return new Verifier(secret, { ...others, verifyToken });
}

/** The routes that differ only in their guard. `nameOf` finds the parameter among a verifier function's arguments. */
export function routes(nameOf) {
  const by =
    (find) =>
    (...args) =>
      find(nameOf(...args));
  return [
    { path: "/webhooks", source: verifier },
    { path: "/small", source: verifier, options: { maxBodyBytes: 1024 } },
    { path: "/explained", source: verifier, options: { explain: true } },
    { path: "/endpoints/:name", source: by(endpoint), options: { maxBodyBytes: 1024 } },
    { path: "/providers/:name", source: by(provider), options: { url: publicUrl } },
    { path: "/acknowledged/:name", source: by(provider), options: { url: publicUrl }, ownHandler: note },
  ];
}

/** For hosts without a router: what serves this path, and the parameter in it. */
export function match(handlers, target) {
  const [, route, name] = /^(\/(?:endpoints|providers|acknowledged)\/)(\w+)(?:\?|$)/.exec(target) ?? [];
  return { serve: handlers.get(route ? `${route}:name` : target.split("?")[0]), name };
}

export function note(delivery) {
  appendFileSync(process.env.HANDLED_LOG, `${delivery?.id ?? "-"}\n`);
}

const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

export function handled(delivery, reread) {
  note(delivery);
  return { id: delivery.id, delivery_sha256: sha256(delivery.body), reread_sha256: sha256(reread) };
}
