// Prints names.d.cts from the core's tables. `make node-types` saves it, and a test fails when it is out of date.
import { Verifier } from "../index.mjs";

const core = Verifier[Symbol.for("hookseal.core")];
const union = (name, call) =>
  `export type ${name} =${core
    .call(call)
    .map((item) => `\n  | "${item}"`)
    .join("")};`;

console.log(`// Written by \`make node-types\`.

${union("Provider", "providers")}

${union("ErrorCode", "error_codes")}

${union("ExplanationCode", "explanation_codes")}`);
