package io.github.hookseal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;

/** What to do with a request: handle its {@link #delivery} if it has one, and then send this answer. */
public final class Outcome {
    private final Delivery delivery;
    private final int status;
    private final Map<String, String> headers;
    private final String body;
    private final HooksealException error;

    Outcome(Reply reply, byte[] requestBody) {
        delivery = reply.flag() ? new Delivery(reply, requestBody) : null;
        status = (int) reply.number();
        headers = reply.map();
        body = reply.text();
        error = reply.flag() ? reply.error(false) : null;
    }

    /** The genuine event, or null for a refusal or a handshake. */
    public Delivery delivery() {
        return delivery;
    }

    /** The HTTP status to answer with. For an event, it is the success that the provider wants. */
    public int status() {
        return status;
    }

    /** The headers to answer with, their names in lower case. */
    public Map<String, String> headers() {
        return headers;
    }

    /** The body to answer with. */
    public byte[] body() {
        return body.getBytes(UTF_8);
    }

    /** Why the request is refused, or null. It is for the log, never for the sender. */
    public HooksealException error() {
        return error;
    }

    @Override
    public String toString() {
        return "Outcome[status=%s, delivery=%s, error=%s]".formatted(status, delivery, error);
    }
}
