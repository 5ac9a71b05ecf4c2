package io.github.hookseal;

import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The one-line check, and what needs no verifier. */
public final class Hookseal {
    /** Which headers Standard Webhooks reads, once the core has been asked. */
    private static volatile int standardInitials;

    private Hookseal() {}

    /** Whether a Standard Webhook is genuine and fresh. A {@link Verifier} is faster and says why not. */
    public static boolean verifyWebhook(String secret, Map<String, ?> headers, byte[] body) {
        return verifyWebhook(secret, (Object) headers, body, null);
    }

    /** The same for a request that arrived at {@code now}. */
    public static boolean verifyWebhook(String secret, Map<String, ?> headers, byte[] body, Instant now) {
        return verifyWebhook(secret, (Object) headers, body, now);
    }

    /** The same for the other kinds of headers that a {@link Verifier} takes. */
    public static boolean verifyWebhook(String secret, Object headers, byte[] body) {
        return verifyWebhook(secret, headers, body, null);
    }

    /** The same for those headers, and a request that arrived at {@code now}. */
    public static boolean verifyWebhook(String secret, Object headers, byte[] body, Instant now) {
        var keys = new Keys(new Frame().end().text(secret).end().toBytes());
        Frame frame = Context.DEFAULT.at(now).pack(Clock.systemUTC(), keys.frame(Call.VERIFY)).text(null);
        boolean hasFailed = keys.attempt(Headers.pack(headers, standardInitials(), frame), body).flag();
        return !hasFailed;
    }

    /** A new {@code whsec_} secret. */
    public static String generateSecret() {
        return Native.call(Frame.of(Call.GENERATE_SECRET)).text();
    }

    /** A new pair of keys, so that receivers need hold no secret. */
    public static KeyPair generateKeyPair() {
        Reply reply = Native.call(Frame.of(Call.GENERATE_KEY_PAIR));
        return new KeyPair(reply.text(), reply.text());
    }

    /** The names that the {@code provider} option takes. */
    public static List<String> providers() {
        return About.ask().providers();
    }

    private static int standardInitials() {
        if (standardInitials == 0) {
            standardInitials = Verifier.builder().secrets(generateSecret()).build().headerInitials();
        }
        return standardInitials;
    }
}
