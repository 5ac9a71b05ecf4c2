// Workers refuse to compile WebAssembly from bytes, so it is imported as a module.
import compiled from "./wasm/hookseal.wasm";

import api from "./lib/api.cjs";
import wasm from "./lib/wasm.cjs";

// A Worker has this only with nodejs_compat.
const nodeCrypto = globalThis.process?.getBuiltinModule?.("node:crypto");
const hookseal = api.createApi(() => wasm.wasmBackend(compiled, nodeCrypto));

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
