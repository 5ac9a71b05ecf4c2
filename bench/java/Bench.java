import static java.nio.charset.StandardCharsets.UTF_8;

import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import io.github.hookseal.Draft;
import io.github.hookseal.Hookseal;
import io.github.hookseal.Signer;
import io.github.hookseal.Verifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Usage: Bench REQUEST_FILE. Prints one JSON line for each measurement. */
public final class Bench {
    private static final long ROUND_NS = 2_000_000;
    // Long enough for the optimising compiler to have finished with every contender.
    private static final long CASE_NS = 5_000_000_000L;
    private static final JsonMapper JSON = new JsonMapper();

    private final JsonNode settings;
    private final String secret;
    private final SecretKeySpec key;
    private final Verifier verifier;
    private final Webhook library;

    /** The library wants the body as text and each header as a list, and is not charged for converting them. */
    private record Request(Map<String, String> headers, byte[] body, Map<String, List<String>> lists, String text) {}

    private Bench(JsonNode settings) throws Exception {
        this.settings = settings;
        secret = settings.get("secret").stringValue();
        key = HandWritten.key(secret);
        verifier = Verifier.builder().secrets(secret).build();
        library = new Webhook(secret);
    }

    public static void main(String[] arguments) throws Exception {
        var bench = new Bench(JSON.readTree(Path.of(arguments[0])));
        bench.memory();
        for (JsonNode size : bench.settings.get("sizes")) {
            bench.verify(size.intValue());
        }
        bench.oneLine();
        bench.refusal();
    }

    /** Runs first, while the peak is still the body itself. */
    private void memory() throws Exception {
        Request small = request(256, secret);
        verifier.verify(small.headers(), small.body());
        Signer signer = Signer.builder().secrets(secret).build();
        byte[] body = new byte[100 << 20];
        long before = peakBytes();
        verifier.verify(signer.sign(body), body);
        long bytes = Math.max(0, peakBytes() - before);
        report(Map.of("case", "memory_100mib", "bytes", bytes));
    }

    private static long peakBytes() throws Exception {
        String status = Files.readString(Path.of("/proc/self/status"));
        return 1024 * Long.parseLong(status.split("VmHWM:")[1].split("kB")[0].strip());
    }

    private void verify(int size) throws Exception {
        Request it = request(size, secret);
        byte[] signed = (it.headers().get("webhook-id") + "." + it.headers().get("webhook-timestamp") + "." + it.text())
                .getBytes(UTF_8);
        Mac reused = HandWritten.mac(key);
        compare("verify", size, Map.of(
                "hookseal", () -> verifier.verify(it.headers(), it.body()).idSigned(),
                "stdlib", () -> HandWritten.verify(HandWritten.mac(key), it.headers(), it.body()),
                "stdlib_reused_mac", () -> HandWritten.verify(reused, it.headers(), it.body()),
                "standardwebhooks", () -> accepts(library, it),
                "floor", () -> reused.doFinal(signed).length == 32));
    }

    private void oneLine() throws Exception {
        Request it = request(256, secret);
        compare("one_line", 256, Map.of(
                "hookseal", () -> Hookseal.verifyWebhook(secret, it.headers(), it.body()),
                "stdlib", () -> HandWritten.verify(HandWritten.mac(HandWritten.key(secret)), it.headers(), it.body()),
                "standardwebhooks", () -> accepts(new Webhook(secret), it)));
    }

    private void refusal() throws Exception {
        Request it = request(256, Hookseal.generateSecret());
        compare("refusal", 256, Map.of(
                "hookseal", () -> verifier.receive(it.headers(), it.body()).delivery() == null,
                "stdlib", () -> !HandWritten.verify(HandWritten.mac(key), it.headers(), it.body()),
                "standardwebhooks", () -> !accepts(library, it)));
    }

    private static boolean accepts(Webhook webhook, Request request) {
        try {
            webhook.verify(request.text(), request.lists());
            return true;
        } catch (WebhookVerificationException refused) {
            return false;
        }
    }

    private Request request(int size, String signingSecret) {
        String id = settings.get("id").stringValue();
        String start = "{\"id\":\"" + id + "\",\"data\":\"";
        String text = start + "x".repeat(size - start.length() - 2) + "\"}";
        byte[] body = text.getBytes(UTF_8);
        var headers = new HashMap<>(Signer.builder().secrets(signingSecret).build().sign(body, new Draft().id(id)));
        settings.get("other_headers").forEachEntry((name, value) -> headers.put(name, value.stringValue()));
        var lists = new HashMap<String, List<String>>();
        headers.forEach((name, value) -> lists.put(name, List.of(value)));
        return new Request(headers, body, lists, text);
    }

    /** Reports the best of many short rounds, taken in turn. Each contender says whether its answer was right. */
    private static void compare(String name, int size, Map<String, Callable<Boolean>> contenders) throws Exception {
        var best = new TreeMap<String, Double>();
        for (long start = System.nanoTime(); System.nanoTime() - start < CASE_NS; ) {
            for (var contender : contenders.entrySet()) {
                int calls = (int) (ROUND_NS / best.getOrDefault(contender.getKey(), (double) ROUND_NS)) + 1;
                best.merge(contender.getKey(), nanosecondsEach(contender.getValue(), calls), Math::min);
            }
        }
        best.forEach((contender, ns) -> report(Map.of("case", name, "size", size, "contender", contender, "ns", ns)));
    }

    private static double nanosecondsEach(Callable<Boolean> contender, int calls) throws Exception {
        long start = System.nanoTime();
        for (int call = 0; call < calls; call++) {
            if (!contender.call()) {
                throw new AssertionError("a contender gave the wrong answer");
            }
        }
        return Math.round(10.0 * (System.nanoTime() - start) / calls) / 10.0;
    }

    private static void report(Map<String, ?> figures) {
        var line = new TreeMap<String, Object>(figures);
        line.put("language", "java");
        System.out.println(JSON.writeValueAsString(line));
    }
}
