"use strict";

/** How a request's stream stands: the core's `Stream`, by number. */
const Stream = { OPEN: "0", ENDED: "1", BROKEN: "3", CONSUMED: "4", KEPT: "5" };

/** About what a chunk takes besides its bytes. */
const CHUNK_OVERHEAD_BYTES = 256;
const SPARE_BYTES = 256 * 1024;

/** Gathers a body. It joins small chunks as they pile up, or one byte at a time would take 100 times the limit. */
class BodyBuffer {
  size = 0;
  /** @type {Uint8Array[]} */
  #chunks = [];
  #heldBytes = 0;
  #allowance;
  #join;

  /**
   * @param {number} allowance how much the core wants to be read
   * @param {(chunks: Uint8Array[], size: number) => Uint8Array} join
   */
  constructor(allowance, join) {
    this.#allowance = allowance;
    this.#join = join;
  }

  get wantsMore() {
    return this.size < this.#allowance;
  }

  /** @param {Uint8Array} chunk */
  add(chunk) {
    this.#chunks.push(chunk);
    this.size += chunk.length;
    this.#heldBytes += chunk.buffer.byteLength + CHUNK_OVERHEAD_BYTES;
    if (this.#heldBytes > 2 * this.size + SPARE_BYTES) this.bytes();
  }

  bytes() {
    this.#chunks = [this.#join(this.#chunks, this.size)];
    this.#heldBytes = this.size;
    return this.#chunks[0];
  }
}

/**
 * @param {Uint8Array[]} chunks
 * @param {number} size
 */
function joinBuffers(chunks, size) {
  return chunks.length === 1 && Buffer.isBuffer(chunks[0]) ? chunks[0] : Buffer.concat(chunks, size);
}

exports.BodyBuffer = BodyBuffer;
exports.Stream = Stream;
exports.joinBuffers = joinBuffers;
