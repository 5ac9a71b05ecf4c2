// The spellings of a URL that Twilio may sign. Its Node SDK accepts all that its other SDKs do, and more.
import assert from "node:assert/strict";
import { test } from "node:test";

import { getExpectedTwilioSignature, validateRequest } from "twilio/lib/webhooks/webhooks.js";

import { Verifier } from "../../bindings-node/index.mjs";

const TOKEN = "0123456789abcdef0123456789abcdef";
const FORM = { Body: "hi", To: "+1555" };

const ORIGINS = [
  "https://app.example",
  "https://app.example:443",
  "https://app.example:8443",
  "HTTPS://App.Example",
  "http://app.example",
  "http://app.example:80",
  "https://[2001:db8::1]",
  "https://[2001:db8::1]:443",
];

// Each row spells one path and query in several ways.
const TARGETS = [
  ["", "/"],
  ["?a=1", "/?a=1"],
  ["/sms?", "/sms"],
  ["/a/../sms", "/./sms", "/sms"],
  ["/caf\u00e9/{x}", "/caf%C3%A9/%7Bx%7D"],
  ["/sms?name=O'Neil", "/sms?name=O%27Neil"],
  ["/sms?q=a+b", "/sms?q=a%20b", "/sms?q=a b"],
  ["/sms?q=%2b", "/sms?q=%2B"],
  ["/sms?next=/a:b@c", "/sms?next=%2Fa%3Ab%40c"],
  ["/sms?q=%21%2A%28%29%7E%41", "/sms?q=!*()~A"],
  ['/sms?q="<\u00e9>"', "/sms?q=%22%3C%C3%A9%3E%22"],
  ["/sms?q=100%", "/sms?q=100%25"],
  ["/sms?q=a=b", "/sms?q=a%3Db"],
  ["/sms?flag&&a=1", "/sms?flag=&a=1"],
  ["/sms?a=1&b=2&a=3", "/sms?a=1&a=3&b=2"],
  ["/sms?b=1&7=x", "/sms?7=x&b=1"],
];

const verifier = new Verifier(TOKEN, { provider: "twilio" });

function verdicts(signedUrl, givenUrl) {
  const signature = getExpectedTwilioSignature(TOKEN, signedUrl, FORM);
  const outcome = verifier.receive({ "X-Twilio-Signature": signature }, `${new URLSearchParams(FORM)}`, {
    url: givenUrl,
  });
  return { ours: !outcome.error, theirs: validateRequest(TOKEN, signature, givenUrl, FORM) };
}

for (const targets of TARGETS) {
  test(`we accept every spelling of "${targets[0]}" that Twilio's SDK does`, () => {
    const urls = ORIGINS.flatMap((origin) => targets.map((target) => origin + target));
    const pairs = urls.flatMap((signed) => urls.map((given) => ({ signed, given, ...verdicts(signed, given) })));
    assert.ok(pairs.some(({ signed, given, theirs }) => theirs && signed !== given));
    assert.deepEqual(pairs.filter(({ ours, theirs }) => theirs && !ours).slice(0, 3), []);
  });
}

test("both refuse a URL that means something else", () => {
  for (const given of [
    "http://app.example/sms?q=a%20b",
    "https://app.example.net/sms?q=a%20b",
    "https://app.example/SMS?q=a%20b",
    "https://app.example/sms/?q=a%20b",
    "https://app.example/sms?q=a%2Bb",
    "https://app.example/sms?q=a%2520b",
    "https://app.example/sms?q=a%20b&r=1",
    "https://app.example/sms",
  ]) {
    assert.deepEqual(verdicts("https://app.example/sms?q=a%20b", given), { ours: false, theirs: false }, given);
  }
});

test("we drop the user and the fragment, as Twilio does before it signs and its SDK does not", () => {
  for (const given of ["https://user:pw@app.example/sms", "https://app.example/sms#rc=2&rp=all"]) {
    assert.deepEqual(verdicts("https://app.example/sms", given), { ours: true, theirs: false }, given);
  }
});
