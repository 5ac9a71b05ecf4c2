using Workerd = import "/workerd/workerd.capnp";

const modules :List(Workerd.Worker.Module) = [
  (name = "worker.js", esModule = embed "bundle/worker.js"),
  (name = "hookseal.wasm", wasm = embed "bundle/hookseal.wasm"),
];

const config :Workerd.Config = (
  services = [
    (name = "worker", worker = (modules = .modules, compatibilityDate = "2024-01-01")),
    (name = "with-node", worker = (
      modules = .modules,
      compatibilityDate = "2025-01-01",
      compatibilityFlags = ["nodejs_compat"],
    )),
    (name = "internet", network = (allow = [])),
  ],
);
