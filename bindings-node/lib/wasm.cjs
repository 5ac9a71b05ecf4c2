"use strict";

/** @import { Backend, Handle } from "./internal.cjs" */
/** @typedef {typeof import("node:crypto").createHmac} CreateHmac */

const { Frame, HEAD_BYTES, NO_BYTES } = require("./frame.cjs");

/** An instance's memory never shrinks, so one that has grown past this is let go. */
const KEPT_MEMORY_BYTES = 16 * 1024 * 1024;
const KEY_BYTES = 64;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

class Instance {
  /** @type {any} */
  #exports;
  #buffer = new ArrayBuffer(0);
  #memory = NO_BYTES;
  #words = new Uint32Array(0);
  /** @type {string | null} */
  #reply = null;
  /** @type {Handle | undefined} */
  #opened;

  /**
   * @param {WebAssembly.Module} compiled
   * @param {CreateHmac | undefined} createHmac
   */
  constructor(compiled, createHmac) {
    /** @type {(start: number, length: number) => Uint8Array<ArrayBuffer>} */
    const bytesAt = (start, length) => new Uint8Array(this.#current().#buffer, start >>> 0, length);
    const host = {
      now: () => Date.now() / 1000,
      /** @type {(start: number, length: number) => unknown} */
      random: (start, length) => crypto.getRandomValues(bytesAt(start, length)),
      /** @type {(start: number, length: number) => unknown} */
      reply: (start, length) => (this.#reply = decoder.decode(bytesAt(start, length))),
      /** @type {(key: number, parts: number, count: number, tag: number) => void} */
      hmac: (key, parts, count, tag) => {
        const hmac = /** @type {CreateHmac} */ (createHmac)("sha256", bytesAt(key, KEY_BYTES));
        for (let word = parts >>> 2; word < (parts >>> 2) + 2 * count; word += 2) {
          hmac.update(bytesAt(this.#words[word], this.#words[word + 1]));
        }
        // As text, which needs no memory of its own as a Buffer does.
        const digest = hmac.digest("binary");
        for (let index = 0; index < digest.length; index++)
          this.#memory[(tag >>> 0) + index] = digest.charCodeAt(index);
      },
    };
    this.#exports = new WebAssembly.Instance(compiled, { host }).exports;
    this.#exports.start(createHmac !== undefined);
  }

  /** All of the instance's memory. */
  get memory() {
    return this.#current().#memory;
  }

  /** Growth detaches the old views. */
  #current() {
    if (this.#memory.length === 0) {
      this.#buffer = this.#exports.memory.buffer;
      this.#memory = new Uint8Array(this.#buffer);
      this.#words = new Uint32Array(this.#buffer);
    }
    return this;
  }

  /**
   * @param {Uint8Array} handle the frame that opens it
   * @returns {string | null} a failure
   */
  open(handle) {
    this.#write(handle, NO_BYTES);
    this.#exports.open();
    if (this.#reply === null) this.#opened = handle;
    return this.#reply;
  }

  /** @type {Backend["call"]} */
  call(handle, frame, length, body) {
    const failure = handle && handle !== this.#opened ? this.open(/** @type {Uint8Array} */ (handle)) : null;
    if (failure !== null) return failure;
    const start = this.#write(frame.subarray(0, length), body);
    this.#exports.call(handle !== null, length, body.length);
    const { memory } = this;
    for (let index = 0; index < HEAD_BYTES; index++) frame[index] = memory[start + index];
    return this.#reply;
  }

  /**
   * @param {Uint8Array} frame
   * @param {Uint8Array} body
   */
  #write(frame, body) {
    const start = this.#exports.reserve(frame.length + body.length) >>> 0;
    this.memory.set(frame, start);
    // A detached body has no length, and cannot be copied from.
    if (body.length > 0) this.memory.set(body, start + frame.length);
    this.#reply = null;
    return start;
  }
}

/**
 * @param {WebAssembly.Module} compiled
 * @param {CreateHmac} [createHmac] the host's, which can use the processor's SHA instructions
 * @returns {Backend}
 */
function wasmBackend(compiled, createHmac) {
  /** @type {Instance | undefined} */
  let instance;

  /** @param {(instance: Instance) => string | null} use */
  function guarded(use) {
    instance ??= new Instance(compiled, createHmac);
    try {
      const reply = use(instance);
      if (instance.memory.length > KEPT_MEMORY_BYTES) instance = undefined;
      return reply;
    } catch {
      // A panic traps without unwinding, which leaves the instance unfit for another call.
      instance = new Instance(compiled, createHmac);
      const frame = new Frame().write("internal", 0, []);
      return instance.call(null, frame.bytes, frame.length, NO_BYTES);
    }
  }

  return {
    open(frame, length) {
      const handle = frame.slice(0, length);
      return guarded((instance) => instance.open(handle)) ?? handle;
    },
    call: (handle, frame, length, body) => guarded((instance) => instance.call(handle, frame, length, body)),
    utf8: (text) => encoder.encode(text),
  };
}

module.exports = { wasmBackend };
