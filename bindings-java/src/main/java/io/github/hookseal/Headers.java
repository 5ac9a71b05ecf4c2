package io.github.hookseal;

import java.lang.reflect.Method;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Packs header lines from whatever a framework hands over. */
final class Headers {
    static final int ALL = -1;

    /** Spring 7's HttpHeaders and the JDK's are no maps. They are found by name, so that neither need be present. */
    private static final ClassValue<Optional<Method>> VIEWS = new ClassValue<>() {
        private final Set<String> names = Set.of("headerSet", "map");

        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            if (type.getSuperclass() != null && get(type.getSuperclass()).isPresent()) {
                return get(type.getSuperclass());
            }
            return Arrays.stream(type.getMethods())
                    .filter(method -> names.contains(method.getName()) && method.getParameterCount() == 0)
                    .findFirst();
        }
    };

    private Headers() {}

    /** {@code initials} has bit {@code name.charAt(0) % 32} set for each name that may matter. */
    static Frame pack(Object headers, int initials, Frame frame) {
        if (headers instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                add(entry, initials, frame);
            }
        } else if (headers instanceof Iterable<?> pairs) {
            for (Object pair : pairs) {
                if (pair instanceof Map.Entry<?, ?> entry) {
                    add(entry, initials, frame);
                }
            }
        } else {
            return pack(view(headers), initials, frame);
        }
        return frame.end();
    }

    private static void add(Map.Entry<?, ?> entry, int initials, Frame frame) {
        if (!(entry.getKey() instanceof String name) || name.isEmpty() || (initials >>> name.charAt(0) & 1) == 0) {
            return;
        }
        Object value = entry.getValue();
        if (value instanceof String text) {
            frame.text(name).text(text);
        } else if (value instanceof Iterable<?> lines) {
            lines.forEach(line -> addLine(name, line, frame));
        } else if (value instanceof Object[] lines) {
            Arrays.asList(lines).forEach(line -> addLine(name, line, frame));
        } else {
            addLine(name, value, frame);
        }
    }

    private static void addLine(String name, Object value, Frame frame) {
        if (value instanceof byte[] bytes) {
            frame.text(name).field(bytes);
        } else if (value instanceof CharSequence || isWholeNumber(value)) {
            frame.text(name).text(value.toString());
        }
    }

    private static boolean isWholeNumber(Object value) {
        return value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte
                || value instanceof BigInteger;
    }

    private static Object view(Object headers) {
        Optional<Method> view = headers == null ? Optional.empty() : VIEWS.get(headers.getClass());
        try {
            return view.orElseThrow(() -> wrongType(headers, null)).invoke(headers);
        } catch (ReflectiveOperationException cause) {
            throw wrongType(headers, cause);
        }
    }

    private static IllegalArgumentException wrongType(Object headers, Throwable cause) {
        String given = headers == null ? "null" : headers.getClass().getName();
        return new IllegalArgumentException(
                "headers must be a Map, an Iterable of Map.Entry, or Spring's or the JDK's HttpHeaders, not " + given,
                cause);
    }
}
