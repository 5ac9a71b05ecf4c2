package suite;

import io.github.hookseal.Context;
import io.github.hookseal.Delivery;
import io.github.hookseal.Outcome;
import io.github.hookseal.Verifier;
import io.github.hookseal.WebhookFilter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.Map;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.servlet.ServletContextInitializer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.support.WebApplicationContextUtils;
import org.springframework.web.servlet.DispatcherServlet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The routes of ../../README.md, in Spring Boot on Tomcat. Spring's servlet is mapped at /mounted too. */
@SpringBootApplication(proxyBeanMethods = false)
@RestController
public class Server implements ServletContextInitializer {
    private static final String PUBLIC_URL = "https://hooks.example.com/in";
    private static final JsonNode VERIFIERS = new JsonMapper().readTree(System.getenv("VERIFIERS"));

    public static void main(String[] arguments) {
        new SpringApplicationBuilder(Server.class)
                .properties("server.address=127.0.0.1", "server.port=${PORT}", "spring.main.banner-mode=off")
                .run(arguments);
    }

    @Override
    public void onStartup(ServletContext context) {
        var spring = WebApplicationContextUtils.getRequiredWebApplicationContext(context);
        context.addServlet("mounted", new DispatcherServlet(spring)).addMapping("/mounted/*");
        add(context, "parser", "/parsed", (request, response, chain) -> {
            new JsonMapper().readTree(request.getInputStream().readAllBytes());
            chain.doFilter(request, response);
        });
        Verifier verifier = withSecretIn("HOOKSEAL_SECRET");
        Map.of(
                "/webhooks", WebhookFilter.builder(verifier),
                "/small", WebhookFilter.builder(verifier).maxBodyBytes(1024),
                "/explained", WebhookFilter.builder(verifier).explain(true),
                "/parsed", WebhookFilter.builder(verifier),
                "/endpoints", WebhookFilter.builder(Server::endpoint).maxBodyBytes(1024),
                "/providers", WebhookFilter.builder(Server::provider).url(PUBLIC_URL))
                .forEach((path, builder) -> add(context, path, "/*", builder.path(path).build()));
    }

    private static void add(ServletContext context, String name, String pattern, Filter filter) {
        context.addFilter(name, filter).addMappingForUrlPatterns(EnumSet.allOf(DispatcherType.class), false, pattern);
    }

    private static Verifier withSecretIn(String variable) {
        return Verifier.builder().secrets(System.getenv(variable)).build();
    }

    private static String lastSegment(HttpServletRequest request) {
        return request.getServletPath().replaceFirst(".*/", "");
    }

    private static Verifier endpoint(HttpServletRequest request) {
        return switch (lastSegment(request)) {
            case "a" -> withSecretIn("HOOKSEAL_SECRET");
            case "b" -> withSecretIn("HOOKSEAL_SECRET_B");
            case "broken", "mistaken" -> throw new IllegalStateException("the lookup failed");
            default -> null;
        };
    }

    private static Verifier provider(HttpServletRequest request) {
        JsonNode entry = VERIFIERS.get(lastSegment(request));
        JsonNode options = entry.get("options");
        return Verifier.builder()
                .secrets(entry.get("secret").stringValue())
                .provider(options.path("provider").stringValue(null))
                .scheme(options.path("scheme").stringValue(null))
                .verifyToken(options.path("verify_token").stringValue(null))
                .challenge(options.path("challenge").booleanValue(true))
                .build();
    }

    @RequestMapping({"/webhooks", "/small", "/explained", "/parsed", "/endpoints/*", "/providers/*"})
    Map<String, String> handle(HttpServletRequest request) throws IOException, NoSuchAlgorithmException {
        var delivery = (Delivery) request.getAttribute(WebhookFilter.DELIVERY);
        note(delivery);
        return Map.of(
                "id", delivery.id() == null ? "" : delivery.id(),
                "delivery_sha256", sha256(delivery.body()),
                "reread_sha256", sha256(request.getInputStream().readAllBytes()));
    }

    @RequestMapping("/acknowledged/*")
    ResponseEntity<byte[]> acknowledge(HttpServletRequest request, @RequestHeader HttpHeaders headers)
            throws IOException {
        byte[] body = request.getInputStream().readAllBytes();
        Outcome outcome = provider(request).receive(headers, body, new Context().method(request.getMethod()));
        if (outcome.delivery() != null) {
            note(outcome.delivery());
        }
        return ResponseEntity.status(outcome.status()).headers(it -> it.setAll(outcome.headers())).body(outcome.body());
    }

    @RequestMapping("/webhooks_status")
    String status() {
        return "ok";
    }

    private static void note(Delivery delivery) throws IOException {
        String id = delivery == null || delivery.id() == null ? "-" : delivery.id();
        Files.writeString(Path.of(System.getenv("HANDLED_LOG")), id + "\n", StandardOpenOption.APPEND);
    }

    private static String sha256(byte[] bytes) throws NoSuchAlgorithmException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    }
}
