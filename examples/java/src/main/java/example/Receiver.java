package example;

import io.github.hookseal.Delivery;
import io.github.hookseal.Verifier;
import io.github.hookseal.WebhookFilter;
import jakarta.servlet.DispatcherType;
import java.sql.SQLException;
import java.util.EnumSet;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/**
 * Receives Typizer's and Lingo.dev's events, so that neither a repeat nor a crash loses or doubles one. With hookseal
 * in your Maven repository (see docs/install.md):
 *
 * <pre>HOOKSEAL_SECRET=whsec_... mvn --file examples/java/pom.xml spring-boot:run</pre>
 */
@SpringBootApplication(proxyBeanMethods = false)
@RestController
public class Receiver {
    private final Events events;

    Receiver(Events events) {
        this.events = events;
    }

    public static void main(String[] arguments) {
        new SpringApplicationBuilder(Receiver.class)
                .properties("server.address=127.0.0.1", "server.port=${PORT:8000}")
                .run(arguments);
    }

    @Bean
    FilterRegistrationBean<WebhookFilter> webhookFilter(@Value("${HOOKSEAL_SECRET}") String secret) {
        Verifier verifier = Verifier.builder().secrets(secret).build();
        var registration = new FilterRegistrationBean<>(WebhookFilter.builder(verifier).path("/webhooks").build());
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
        registration.setDispatcherTypes(EnumSet.allOf(DispatcherType.class));
        return registration;
    }

    /** Commits before it answers, because the sender never retries after a 2xx. */
    @PostMapping("/webhooks")
    void receive(@RequestAttribute(WebhookFilter.DELIVERY) Delivery delivery) throws SQLException {
        events.store(delivery.id(), delivery.body());
    }
}
