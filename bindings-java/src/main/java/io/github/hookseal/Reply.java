package io.github.hookseal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads what native/reply.rs wrote. */
final class Reply {
    private static final ErrorCode[] CODES = ErrorCode.values();

    private final byte[] bytes;
    private int position;

    Reply(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Reads the first flag, and throws the error if the call failed. */
    Reply orThrow() {
        if (flag()) {
            throw error(true);
        }
        return this;
    }

    boolean flag() {
        return bytes[take(1)] != 0;
    }

    long number() {
        return (long) Frame.LONG.get(bytes, take(Long.BYTES));
    }

    String text() {
        int length = (int) Frame.INT.get(bytes, take(Integer.BYTES));
        return length < 0 ? null : new String(bytes, take(length), length, UTF_8);
    }

    List<String> list() {
        var list = new ArrayList<String>();
        for (String item = text(); item != null; item = text()) {
            list.add(item);
        }
        return Collections.unmodifiableList(list);
    }

    Map<String, String> map() {
        var map = new LinkedHashMap<String, String>();
        for (String name = text(); name != null; name = text()) {
            map.put(name, text());
        }
        return Collections.unmodifiableMap(map);
    }

    /** A stack trace costs more than a verification, so only an error that is thrown gets one. */
    HooksealException error(boolean hasTrace) {
        ErrorCode code = CODES[(int) number() - 1];
        String message = text();
        boolean isConfig = flag();
        if (flag()) {
            return new VerificationException(code, message, hasTrace);
        }
        return isConfig ? new ConfigException(code, message) : new HooksealException(code, message, null, true);
    }

    /** Moves past this many bytes, and returns where they start. */
    private int take(int length) {
        position += length;
        return position - length;
    }
}
