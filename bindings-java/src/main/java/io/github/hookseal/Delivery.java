package io.github.hookseal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.time.Instant;

/** A genuine event. It holds no key. */
public final class Delivery implements Serializable {
    private static final long serialVersionUID = 1;
    private static final long NO_TIME = Long.MIN_VALUE;

    private final String id;
    private final boolean idSigned;
    private final boolean bodySigned;
    private final long timestamp;
    private final int keyIndex;
    private final byte[] body;

    Delivery(Reply reply, byte[] body) {
        id = reply.text();
        idSigned = reply.flag();
        bodySigned = reply.flag();
        timestamp = reply.number();
        keyIndex = (int) reply.number();
        this.body = body;
    }

    /** The key for dropping repeats, or null where the provider has none. */
    public String id() {
        return id;
    }

    /** Whether there is an id and the signature covers it. */
    public boolean idSigned() {
        return idSigned;
    }

    /** Whether the signature covers the whole body. A few providers sign only some of its fields. */
    public boolean bodySigned() {
        return bodySigned;
    }

    /** The signed time, to the second, or null where the provider signs none. */
    public Instant timestamp() {
        return timestamp == NO_TIME ? null : Instant.ofEpochSecond(timestamp);
    }

    /** The position of the first secret that matched, after splitting. */
    public int keyIndex() {
        return keyIndex;
    }

    /** The array that was verified, not a copy. */
    public byte[] body() {
        return body;
    }

    /**
     * Gives the body to your JSON library as text, without any byte order mark: {@code json(mapper::readTree)}.
     *
     * @throws VerificationException with {@link ErrorCode#INVALID_JSON} if it is not UTF-8, or if the parser throws
     */
    public <T> T json(Parser<T> parser) {
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString();
            return parser.parse(text.startsWith("\uFEFF") ? text.substring(1) : text);
        } catch (IOException | RuntimeException failure) {
            // Not made the cause, since a parser's message quotes the body and ours are safe to log.
            Reply reply = Native.attempt(Frame.of(Call.INVALID_JSON), Native.NO_BODY);
            reply.flag();
            throw reply.error(true);
        }
    }

    @Override
    public String toString() {
        return "Delivery[id=%s, idSigned=%s, timestamp=%s, keyIndex=%s]".formatted(id, idSigned, timestamp(), keyIndex);
    }

    /** A JSON library's way to parse text. */
    @FunctionalInterface
    public interface Parser<T> {
        /** Parses a whole document. */
        T parse(String json) throws IOException;
    }
}
