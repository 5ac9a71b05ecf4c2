"use strict";

const { createApi } = require("./lib/api.cjs");

function loadWasm() {
  const { wasmBackend } = require("./lib/wasm.cjs");
  // As text in a script, it survives bundlers that would leave a .wasm file behind.
  const binary = atob(require("./wasm/inline.cjs"));
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  // Not by require, which would fail a bundle for a host that lacks the module.
  return wasmBackend(new WebAssembly.Module(bytes), globalThis.process?.getBuiltinModule?.("node:crypto")?.createHmac);
}

module.exports = createApi(() => require("./lib/native.cjs").loadNative() ?? loadWasm());
