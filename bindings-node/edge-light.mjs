// The entry for Next.js's edge runtime, whose bundlers hand over a compiled module for this suffix.
import compiled from "./wasm/hookseal.wasm?module";

import api from "./lib/api.cjs";
import wasm from "./lib/wasm.cjs";

const hookseal = api.createApi(() => wasm.wasmBackend(compiled));

export const {
  ConfigError,
  Error,
  Signer,
  VerificationError,
  Verifier,
  generateKeyPair,
  generateSecret,
  providers,
  verifyWebhook,
  version,
  webhookHandler,
  webhookLambda,
  webhookListener,
  webhookMiddleware,
  webhookPlugin,
} = hookseal;
export default hookseal;
