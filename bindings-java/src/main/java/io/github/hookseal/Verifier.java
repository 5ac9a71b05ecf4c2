package io.github.hookseal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * The secrets and settings of one endpoint. It is immutable, may be shared between threads, and needs no closing.
 *
 * <p>{@code headers} is a {@code Map} or an {@code Iterable} of {@code Map.Entry}, or Spring's or the JDK's
 * {@code HttpHeaders}. A value is text, bytes or a whole number, or a list or array of those. {@code body} must be the
 * bytes as they came, and must not change during the call.
 */
public final class Verifier {
    private final Keys keys;
    private final Clock clock;
    private final String provider;
    private final int headerInitials;

    private Verifier(Builder builder) {
        keys = new Keys(builder.settings.packed());
        clock = builder.clock;
        Reply reply = keys.call(keys.frame(Call.CHECK_VERIFIER), Native.NO_BODY);
        provider = reply.text();
        headerInitials = (int) reply.number();
    }

    /** Starts a verifier. All but its secrets is optional. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Verifies a POST that arrives now.
     *
     * @throws VerificationException if it is refused
     */
    public Delivery verify(Object headers, byte[] body) {
        return verify(headers, body, Context.DEFAULT);
    }

    /**
     * Verifies a request with its own time, URL or method.
     *
     * @throws VerificationException if it is refused
     */
    public Delivery verify(Object headers, byte[] body, Context context) {
        return new Delivery(keys.call(request(Call.VERIFY, headers, headerInitials, context), body), body);
    }

    /** What to answer to a POST, handshakes and refusals included. It throws only for the application's mistake. */
    public Outcome receive(Object headers, byte[] body) {
        return receive(headers, body, Context.DEFAULT);
    }

    /** The same for a request with its own time, URL or method. */
    public Outcome receive(Object headers, byte[] body, Context context) {
        return new Outcome(keys.call(request(Call.RECEIVE, headers, headerInitials, context), body), body);
    }

    /** Tries the usual mistakes behind a refusal. It is slow, and is for a person who is debugging. */
    public Explanation explain(Object headers, byte[] body) {
        return explain(headers, body, Context.DEFAULT);
    }

    /** The same for a request with its own time, URL or method. */
    public Explanation explain(Object headers, byte[] body, Context context) {
        Reply reply = keys.call(request(Call.EXPLAIN, headers, Headers.ALL, context), body);
        return new Explanation(ExplanationCode.valueOf(reply.text().toUpperCase(Locale.ROOT)), reply.text());
    }

    /** The value of the {@code webhook-challenge-response} header that answers a {@code webhook-challenge}. */
    public String challengeResponse(String challenge) {
        return keys.call(keys.frame(Call.CHALLENGE_RESPONSE), challenge.getBytes(UTF_8)).text();
    }

    @Override
    public String toString() {
        return "Verifier[provider=" + provider + "]";
    }

    Keys keys() {
        return keys;
    }

    Clock clock() {
        return clock;
    }

    int headerInitials() {
        return headerInitials;
    }

    private Frame request(Call call, Object headers, int initials, Context context) {
        Frame frame = Objects.requireNonNullElse(context, Context.DEFAULT).pack(clock, keys.frame(call));
        // Only the filter has a query apart from the URL.
        return Headers.pack(headers, initials, frame.text(null));
    }

    /** Collects a verifier's secrets and options. Null leaves an option at its default. */
    public static final class Builder {
        final Settings settings = new Settings();
        private Clock clock = Clock.systemUTC();

        private Builder() {}

        /** A signature by any of these is accepted. */
        public Builder secrets(String... secrets) {
            return secrets(secrets == null ? null : Arrays.asList(secrets));
        }

        /** A signature by any of these is accepted. */
        public Builder secrets(Iterable<String> secrets) {
            settings.secrets(secrets);
            return this;
        }

        /** One of {@link Hookseal#providers}. The default is {@code standard}. */
        public Builder provider(String name) {
            return set("provider", name);
        }

        /** A description in JSON of how a vendor signs, in place of a provider. */
        public Builder scheme(String json) {
            return set("scheme", json);
        }

        /** The same description as a map. */
        public Builder scheme(Map<String, ?> description) {
            return scheme(description == null ? null : Json.of(description));
        }

        /** How far the signed time may be from now, either way: whole seconds, one or more. */
        public Builder tolerance(Duration tolerance) {
            return set("tolerance", tolerance == null
                    ? null
                    : BigDecimal.valueOf(tolerance.getSeconds()).add(BigDecimal.valueOf(tolerance.getNano(), 9)));
        }

        /** The endpoint that {@code v2a} signatures are bound to. */
        public Builder endpointId(String endpointId) {
            return set("endpoint_id", endpointId);
        }

        /** The text typed into Meta's dashboard, which its handshake must bring. */
        public Builder verifyToken(String token) {
            return set("verify_token", token);
        }

        /** Whether the Standard Webhooks endpoint challenge is answered. It is by default. */
        public Builder challenge(boolean isAnswered) {
            return set("challenge", isAnswered);
        }

        /** The source of the time, for tests. */
        public Builder clock(Clock source) {
            clock = Objects.requireNonNullElse(source, Clock.systemUTC());
            return this;
        }

        /**
         * Checks the secrets and options.
         *
         * @throws ConfigException if one is wrong
         */
        public Verifier build() {
            return new Verifier(this);
        }

        private Builder set(String name, Object value) {
            settings.set(name, value);
            return this;
        }
    }
}
