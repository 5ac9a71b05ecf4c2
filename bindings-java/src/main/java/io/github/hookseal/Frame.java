package io.github.hookseal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The arguments of one call, packed as native/frame.rs describes. The reply overwrites them. */
final class Frame {
    private static final int USUAL_BYTES = 256;

    private ByteBuffer buffer = allocate(USUAL_BYTES);

    static Frame of(Call call) {
        return new Frame().number(call.ordinal());
    }

    Frame number(long number) {
        room(Long.BYTES).putLong(number);
        return this;
    }

    Frame field(byte[] bytes) {
        if (bytes == null) {
            return end();
        }
        room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
        return this;
    }

    Frame text(String text) {
        return text == null ? end() : field(text.getBytes(UTF_8));
    }

    /** Ends a list. */
    Frame end() {
        room(Integer.BYTES).putInt(-1);
        return this;
    }

    Frame append(Frame other) {
        room(other.buffer.position()).put(other.array(), 0, other.buffer.position());
        return this;
    }

    /** The frame, and any room that is left after it. */
    byte[] array() {
        return buffer.array();
    }

    byte[] toBytes() {
        return Arrays.copyOf(array(), buffer.position());
    }

    private ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer = allocate(Math.addExact(buffer.capacity(), Math.max(buffer.capacity(), bytes))).put(buffer.flip());
        }
        return buffer;
    }

    private static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
