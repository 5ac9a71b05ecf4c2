package io.github.hookseal;

import java.time.Clock;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;

/** Signs bodies as a provider would, to send webhooks or to test a handler. It is immutable and needs no closing. */
public final class Signer {
    private final byte[] settings;
    private final String provider;

    private Signer(byte[] settings) {
        this.settings = settings;
        provider = Native.call(Frame.of(Call.CHECK_SIGNER).field(settings)).text();
    }

    /** Starts a signer. All but its secrets is optional. */
    public static Builder builder() {
        return new Builder();
    }

    /** The headers to send with {@code body}, with a new id and the current time. */
    public Map<String, String> sign(byte[] body) {
        return sign(body, null);
    }

    /** The headers to send with {@code body}, with a chosen id, time, URL or method. */
    public Map<String, String> sign(byte[] body, Draft draft) {
        Frame frame = Frame.of(Call.SIGN).field(settings);
        return Native.call(Objects.requireNonNullElseGet(draft, Draft::new).pack(Clock.systemUTC(), frame), body).map();
    }

    @Override
    public String toString() {
        return "Signer[provider=" + provider + "]";
    }

    /** Collects a signer's secrets and options. Null leaves an option at its default. */
    public static final class Builder {
        final Settings settings = new Settings();

        private Builder() {}

        /** One signature is sent for each of these. */
        public Builder secrets(String... secrets) {
            return secrets(secrets == null ? null : Arrays.asList(secrets));
        }

        /** One signature is sent for each of these. */
        public Builder secrets(Iterable<String> secrets) {
            settings.secrets(secrets);
            return this;
        }

        /** The vendor to sign as. The default is {@code standard}. */
        public Builder provider(String name) {
            settings.set("provider", name);
            return this;
        }

        /** A description in JSON of how to sign, in place of a provider. */
        public Builder scheme(String json) {
            settings.set("scheme", json);
            return this;
        }

        /** The same description as a map. */
        public Builder scheme(Map<String, ?> description) {
            return scheme(description == null ? null : Json.of(description));
        }

        /** The endpoint to bind {@code v2a} signatures to. */
        public Builder endpointId(String endpointId) {
            settings.set("endpoint_id", endpointId);
            return this;
        }

        /**
         * Checks the secrets and options.
         *
         * @throws ConfigException if one is wrong
         */
        public Signer build() {
            return new Signer(settings.packed());
        }
    }
}
