package io.github.hookseal;

import java.util.Arrays;
import java.util.Map;
import java.util.StringJoiner;

/** Writes a scheme that was given as a map. The JDK has no JSON writer, and the jar has no dependencies. */
final class Json {
    private Json() {}

    static String of(Object value) {
        if (value instanceof Map<?, ?> map) {
            var members = new StringJoiner(",", "{", "}");
            map.forEach((name, member) -> members.add(quoted(String.valueOf(name)) + ":" + of(member)));
            return members.toString();
        }
        if (value instanceof Iterable<?> list) {
            var items = new StringJoiner(",", "[", "]");
            list.forEach(item -> items.add(of(item)));
            return items.toString();
        }
        if (value instanceof Object[] array) {
            return of(Arrays.asList(array));
        }
        boolean isBare = value == null || value instanceof Boolean || value instanceof Number;
        return isBare ? String.valueOf(value) : quoted(value.toString());
    }

    private static String quoted(String text) {
        var quoted = new StringBuilder("\"");
        for (char each : text.toCharArray()) {
            boolean isPlain = each >= ' ' && each != '"' && each != '\\';
            quoted.append(isPlain ? String.valueOf(each) : String.format("\\u%04x", (int) each));
        }
        return quoted.append('"').toString();
    }
}
