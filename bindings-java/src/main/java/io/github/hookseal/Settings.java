package io.github.hookseal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The secrets and options that a builder collects. The core checks them. */
final class Settings {
    private final Map<String, String> options = new LinkedHashMap<>();
    private final List<String> secrets = new ArrayList<>();

    void secrets(Iterable<String> given) {
        secrets.clear();
        (given == null ? Collections.<String>emptyList() : given).forEach(secrets::add);
    }

    /** Null leaves an option at its default. */
    void set(String name, Object value) {
        options.compute(name, (key, old) -> value == null ? null : value.toString());
    }

    byte[] packed() {
        var frame = new Frame();
        options.forEach((name, value) -> frame.text(name).text(value));
        frame.end();
        // Null is what System.getenv gives for an unset variable, and the core says so of an empty secret.
        secrets.forEach(secret -> frame.text(secret == null ? "" : secret));
        return frame.end().toBytes();
    }
}
