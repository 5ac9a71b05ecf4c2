import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.github.hookseal.Context;
import io.github.hookseal.Hookseal;
import io.github.hookseal.Outcome;
import io.github.hookseal.Signer;
import io.github.hookseal.Verifier;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Assertions;

class Example {
    public static void main(String[] arguments) throws Exception {
        String secret = Hookseal.generateSecret();
        Verifier verifier = Verifier.builder().secrets(secret).build();
        // EXAMPLE
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", handler);
        server.start();
        try {
            var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.getAddress().getPort()))
                    .POST(HttpRequest.BodyPublishers.ofString("{}"));
            Assertions.assertEquals(401, status(request));
            Signer.builder().secrets(secret).build().sign(new byte[] {'{', '}'}).forEach(request::header);
            Assertions.assertEquals(204, status(request));
        } finally {
            server.stop(0);
        }
    }

    private static int status(HttpRequest.Builder request) throws Exception {
        return HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.discarding()).statusCode();
    }
}
