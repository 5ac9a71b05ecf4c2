"use strict";

/** @import { Backend, Handle } from "./internal.cjs" */
/** @typedef {Pick<typeof import("node:crypto"), "createHmac" | "hash">} NodeCrypto */

const { Frame, HEAD_BYTES, NO_BYTES } = require("./frame.cjs");

/** An instance's memory never shrinks, so one that has grown past this is let go. */
const KEPT_MEMORY_BYTES = 16 * 1024 * 1024;
const KEY_BYTES = 64;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

class Instance {
  /** @type {any} */
  #exports;
  #buffer = new ArrayBuffer(0);
  #memory = NO_BYTES;
  /** @type {string | null} */
  #reply = null;
  /** @type {Handle | undefined} */
  #opened;

  /**
   * @param {WebAssembly.Module} compiled
   * @param {NodeCrypto | undefined} nodeCrypto
   */
  constructor(compiled, nodeCrypto) {
    /** @type {(start: number, length: number) => Uint8Array<ArrayBuffer>} */
    const bytesAt = (start, length) => new Uint8Array(this.#current().#buffer, start >>> 0, length);
    const lent = /** @type {NodeCrypto} */ (nodeCrypto);
    const host = {
      now: () => Date.now() / 1000,
      /** @type {(start: number, length: number) => unknown} */
      random: (start, length) => crypto.getRandomValues(bytesAt(start, length)),
      /** @type {(start: number, length: number) => unknown} */
      reply: (start, length) => (this.#reply = decoder.decode(bytesAt(start, length))),
      /** @type {(start: number, length: number, normal: number, room: number) => number} */
      normalize: (start, length, normal, room) =>
        encoder.encodeInto(decoder.decode(bytesAt(start, length)).normalize("NFKD"), bytesAt(normal, room)).written,
      /** @type {(start: number, length: number, digest: number) => void} */
      sha256: (start, length, digest) =>
        this.#writeDigest(digest, lent.hash("sha256", bytesAt(start, length), "binary")),
      /** @type {(key: number, parts: number, count: number, tag: number) => void} */
      hmac: (key, parts, count, tag) => {
        const hmac = lent.createHmac("sha256", bytesAt(key, KEY_BYTES));
        const spans = new Uint32Array(this.#current().#buffer, parts >>> 0, 2 * count);
        for (let index = 0; index < spans.length; index += 2) hmac.update(bytesAt(spans[index], spans[index + 1]));
        this.#writeDigest(tag, hmac.digest("binary"));
      },
    };
    this.#exports = new WebAssembly.Instance(compiled, { host }).exports;
    this.#exports.start(nodeCrypto?.hash !== undefined);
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
   * @param {number} start
   * @param {string} digest a character for each byte, which is faster to make than a Buffer
   */
  #writeDigest(start, digest) {
    const { memory } = this;
    for (let index = 0; index < digest.length; index++) memory[(start >>> 0) + index] = digest.charCodeAt(index);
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
 * @param {NodeCrypto} [nodeCrypto] the host's, which can use the processor's SHA instructions
 * @returns {Backend}
 */
function wasmBackend(compiled, nodeCrypto) {
  /** @type {Instance | undefined} */
  let instance;

  /** @param {(instance: Instance) => string | null} use */
  function guarded(use) {
    instance ??= new Instance(compiled, nodeCrypto);
    try {
      const reply = use(instance);
      if (instance.memory.length > KEPT_MEMORY_BYTES) instance = undefined;
      return reply;
    } catch {
      // A panic traps without unwinding, which leaves the instance unfit for another call.
      instance = new Instance(compiled, nodeCrypto);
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
