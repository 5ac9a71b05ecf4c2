import io.github.hookseal.Signer;
import io.github.hookseal.Verifier;
import io.github.hookseal.WebhookFilter;
import java.util.Map;
import org.junit.jupiter.api.Assertions;
import org.springframework.mock.web.MockFilterChain;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;

class Example {
    public static void main(String[] arguments) throws Exception {
        Map<String, String> secrets = Map.of("acme", "one secret", "zenith", "another");
        // EXAMPLE
        for (String tenant : new String[] {"acme", "zenith", "unknown"}) {
            var request = new MockHttpServletRequest("POST", "/webhooks/" + tenant);
            Signer.builder().secrets("one secret").provider("github").build().sign(new byte[0])
                    .forEach(request::addHeader);
            var response = new MockHttpServletResponse();
            filter.doFilter(request, response, new MockFilterChain());
            Assertions.assertEquals(tenant.equals("acme") ? 200 : 401, response.getStatus());
        }
    }
}
