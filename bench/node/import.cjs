// Usage: import.cjs CONTENDER REQUEST   Prints the nanoseconds to load it in this fresh process, and to verify once.
const { secret, headers, body } = JSON.parse(process.argv[3]);

function byHand({ createHmac, timingSafeEqual }) {
  const hmac = createHmac("sha256", Buffer.from(secret.slice("whsec_".length), "base64"));
  const digest = hmac.update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`).digest("base64");
  return timingSafeEqual(Buffer.from(`v1,${digest}`), Buffer.from(headers["webhook-signature"]));
}

const [name, verify] = {
  hookseal: ["hookseal", ({ Verifier }) => new Verifier(secret).verify(headers, body)],
  stdlib: ["node:crypto", byHand],
  standardwebhooks: ["standardwebhooks", ({ Webhook }) => new Webhook(secret).verify(body, headers)],
}[process.argv[2]];

const start = process.hrtime.bigint();
const loaded = require(name);
const imported = process.hrtime.bigint();
if (!verify(loaded)) throw new Error("A wrong answer");
const verified = process.hrtime.bigint();
console.log(JSON.stringify({ import: Number(imported - start), import_and_first_verify: Number(verified - start) }));
