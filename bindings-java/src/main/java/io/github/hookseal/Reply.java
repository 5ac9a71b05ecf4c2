package io.github.hookseal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads what native/reply.rs wrote. */
final class Reply {
    private static final ErrorCode[] CODES = ErrorCode.values();

    private final ByteBuffer buffer;

    Reply(byte[] bytes) {
        buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Reads the first flag, and throws the error if the call failed. */
    Reply orThrow() {
        if (flag()) {
            throw error(true);
        }
        return this;
    }

    boolean flag() {
        return buffer.get() != 0;
    }

    long number() {
        return buffer.getLong();
    }

    String text() {
        int length = buffer.getInt();
        if (length < 0) {
            return null;
        }
        int start = buffer.position();
        buffer.position(start + length);
        return new String(buffer.array(), start, length, UTF_8);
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
}
