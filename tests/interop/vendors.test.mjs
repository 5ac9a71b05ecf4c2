// Each vendor's JavaScript SDK, in each direction that it offers.
import assert from "node:assert/strict";
import { test } from "node:test";

import { AwsLambdaReceiver as ZoomReceiver } from "@zoom/rivet/users";

import { Signer, Verifier } from "../../bindings-node/index.mjs";
import { events, texts } from "./events.mjs";
import { SECRET, sdks } from "./sdks.mjs";

const sign = (provider, body, options) => new Signer(SECRET, { provider }).sign(body, options);
const receive = (provider, headers, body) => new Verifier(SECRET, { provider }).receive(headers, body);
const secondsAgo = (age) => Math.floor(Date.now() / 1000) - age;

function assertOnlyGenuineVerifies(provider, headers, { id, body }) {
  const verifier = new Verifier(SECRET, { provider });
  assert.equal(verifier.verify(headers, Buffer.from(body)).id ?? null, sdks[provider].hasId === false ? null : id);
  assert.throws(() => verifier.verify(headers, `${body} `), { code: "signature_mismatch" });
}

for (const [provider, { verifies, signs }] of Object.entries(sdks)) {
  test(`both verify what we sign as ${provider}`, async () => {
    for (const event of events()) {
      const headers = sign(provider, event.body, { id: event.id });
      assert.equal(await verifies(headers, event.body), true);
      assert.equal(await verifies(headers, `${event.body} `), false);
      assertOnlyGenuineVerifies(provider, headers, event);
    }
  });

  test(`both refuse the same ages for ${provider}`, async () => {
    const [{ body }] = events();
    for (const age of [10, 240, 400, 3 * 86400]) {
      const headers = sign(provider, body, { timestamp: secondsAgo(age) });
      assert.equal(!receive(provider, headers, body).error, await verifies(headers, body), `${age} s`);
    }
  });

  if (signs) {
    test(`we verify what ${provider} signs`, async () => {
      for (const event of events()) assertOnlyGenuineVerifies(provider, await signs(event.body, event.id), event);
    });
  }
}

test("both read Shopify's newer header names", async () => {
  const [event] = events();
  const signed = sign("shopify", event.body, { id: event.id });
  const headers = Object.entries(signed).map(([name, value]) => [name.replace(/^x-/, ""), value]);
  assert.equal(await sdks.shopify.verifies(headers, event.body), true);
  assertOnlyGenuineVerifies("shopify", headers, event);
});

test("Linear's SDK refuses its last retry, and we do not", async () => {
  for (const [event, code] of [
    [{ webhookTimestamp: secondsAgo(60 + 3600 + 6 * 3600) * 1000 }, undefined],
    [{ webhookTimestamp: secondsAgo(86400) * 1000 }, "timestamp_too_old"],
    [{}, "malformed_header"],
  ]) {
    const body = JSON.stringify(event);
    const headers = sign("linear", body);
    assert.equal(await sdks.linear.verifies(headers, body), false);
    assert.equal(receive("linear", headers, body).error?.code, code);
  }
});

// Zoom's SDK writes the JSON again before it checks, so these bodies are compact.
function zoomReceiver(context) {
  context.mock.method(console, "debug", () => {});
  return new ZoomReceiver({ webhooksSecretToken: SECRET }).start();
}

test("both verify what we sign as zoom, at any age", async (context) => {
  const theirs = zoomReceiver(context);
  for (const [n, topic] of texts.entries()) {
    const [body, changed] = [topic, `${topic}x`].map((topic) =>
      JSON.stringify({ event: "meeting.started", payload: { topic } }),
    );
    const headers = sign("zoom", body, { timestamp: secondsAgo(n * 200) });
    assert.equal((await theirs({ headers, body })).statusCode, 200);
    assert.equal((await theirs({ headers, body: changed })).statusCode, 400);
    assert.equal(receive("zoom", headers, body).delivery.json().payload.topic, topic);
    assert.equal(receive("zoom", headers, changed).error.code, "signature_mismatch");
  }
});

test("Zoom's URL validation gets the same answer", async (context) => {
  const body = JSON.stringify({ event: "endpoint.url_validation", payload: { plainToken: "r7Tk-Qm2_x9AbCdEfGh1Zw" } });
  const headers = sign("zoom", body);
  const [ours, theirs] = [receive("zoom", headers, body), await zoomReceiver(context)({ headers, body })];
  assert.deepEqual([ours.status, JSON.parse(ours.body)], [theirs.statusCode, JSON.parse(theirs.body)]);
});
