import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/", "dist/", "**/target/", "bindings-node/wasm/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.nodeBuiltin },
    rules: { eqeqeq: ["error", "always", { null: "ignore" }], "no-var": "error", "prefer-const": "error" },
  },
  { files: ["**/*.cjs"], languageOptions: { globals: globals.node } },
  { files: ["inbox/src/console/**"], languageOptions: { globals: globals.browser } },
];
