package io.github.hookseal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The arguments of one call, packed as native/frame.rs describes. The reply overwrites them. */
final class Frame {
    // Not a ByteBuffer, whose checks show in the time of a small verification.
    static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final int USUAL_BYTES = 256;

    private byte[] array = new byte[USUAL_BYTES];
    private int size;

    static Frame of(Call call) {
        return new Frame().number(call.ordinal());
    }

    Frame number(long number) {
        int start = reserve(Long.BYTES);
        LONG.set(array, start, number);
        return this;
    }

    Frame field(byte[] bytes) {
        return bytes == null ? end() : length(bytes.length).append(bytes, bytes.length);
    }

    Frame text(String text) {
        return text == null ? end() : field(text.getBytes(UTF_8));
    }

    /** Ends a list. */
    Frame end() {
        return length(-1);
    }

    Frame append(Frame other) {
        return append(other.array, other.size);
    }

    /** The frame, and any room that is left after it. */
    byte[] array() {
        return array;
    }

    byte[] toBytes() {
        return Arrays.copyOf(array, size);
    }

    private Frame length(int length) {
        int start = reserve(Integer.BYTES);
        INT.set(array, start, length);
        return this;
    }

    private Frame append(byte[] bytes, int length) {
        int start = reserve(length);
        System.arraycopy(bytes, 0, array, start, length);
        return this;
    }

    /** Returns where the new bytes start. It may replace the array. */
    private int reserve(int bytes) {
        if (array.length - size < bytes) {
            array = Arrays.copyOf(array, Math.addExact(array.length, Math.max(array.length, bytes)));
        }
        size += bytes;
        return size - bytes;
    }
}
