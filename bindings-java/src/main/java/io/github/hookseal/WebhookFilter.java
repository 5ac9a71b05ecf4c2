package io.github.hookseal;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Lets only genuine events reach a path and all below it, and answers refusals and handshakes itself. Register it ahead
 * of any filter that reads the body or a parameter. It needs Jakarta Servlet 5 or later.
 */
public final class WebhookFilter implements Filter {
    /** The name of the request attribute that holds the {@link Delivery}. */
    public static final String DELIVERY = "hookseal.delivery";

    private final Function<HttpServletRequest, Verifier> verifier;
    private final Function<HttpServletRequest, String> url;
    private final BiConsumer<HooksealException, HttpServletRequest> onRefusal;
    private final String path;
    private final long limit;
    private final boolean explains;
    /** The attribute on a request that this very filter has verified, and may see again in a later dispatch. */
    private final String passed = "hookseal.passed." + UUID.randomUUID();

    private WebhookFilter(Builder builder) {
        verifier = builder.verifier;
        url = Objects.requireNonNullElse(builder.url, request -> null);
        onRefusal = Objects.requireNonNullElse(builder.onRefusal, WebhookFilter::log);
        path = Objects.requireNonNullElse(builder.path, "/");
        limit = Native.call(Frame.of(Call.CHECK_FILTER).text(path).text(builder.maxBodyBytes)).number();
        explains = builder.explains;
    }

    /** Starts a filter with one verifier. */
    public static Builder builder(Verifier verifier) {
        Objects.requireNonNull(verifier, "verifier");
        return new Builder(request -> verifier);
    }

    /** Starts a filter that finds each request's verifier. A request for which that is null is refused. */
    public static Builder builder(Function<HttpServletRequest, Verifier> verifier) {
        return new Builder(Objects.requireNonNull(verifier, "verifier"));
    }

    /**
     * The event that the filter verified.
     *
     * @throws IllegalStateException if no filter did, so that a handler which was left unguarded goes no further
     */
    public static Delivery delivery(ServletRequest request) {
        if (request.getAttribute(DELIVERY) instanceof Delivery delivery) {
            return delivery;
        }
        throw new IllegalStateException(
                "No WebhookFilter verified this request. Register one, with a path that covers this handler.");
    }

    @Override
    public void doFilter(ServletRequest plainRequest, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        var request = (HttpServletRequest) plainRequest;
        boolean isErrorPage = request.getDispatcherType() == DispatcherType.ERROR;
        if (isErrorPage || request.getAttribute(passed) != null || !covers(request)) {
            chain.doFilter(request, response);
            return;
        }

        var incoming = new Incoming(request, limit);
        Outcome outcome = incoming.read();
        if (outcome == null) {
            outcome = incoming.decide(verifier.apply(request), url.apply(request), explains);
        } else if (request.getProtocol().startsWith("HTTP/1")) {
            // The rest of the body is unread, and must not be taken for the next request.
            ((HttpServletResponse) response).setHeader("connection", "close");
        }

        if (outcome.delivery() == null) {
            answer(outcome, request, (HttpServletResponse) response);
            return;
        }
        request.setAttribute(DELIVERY, outcome.delivery());
        request.setAttribute(passed, true);
        chain.doFilter(new VerifiedRequest(request, outcome.delivery().body()), response);
    }

    /** Spring routes by the raw URI and the container by its own reading of it, so both count. */
    private boolean covers(HttpServletRequest request) {
        String context = request.getContextPath();
        String servlet = context + request.getServletPath();
        String below = request.getPathInfo();
        Frame frame = Frame.of(Call.COVERS).text(path).text(context).text(below == null ? context : servlet).end();
        frame.text(servlet + Objects.requireNonNullElse(below, "")).text(request.getRequestURI()).end();
        return Native.call(frame).flag();
    }

    private void answer(Outcome outcome, HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (outcome.error() != null) {
            onRefusal.accept(outcome.error(), request);
        }
        response.setStatus(outcome.status());
        outcome.headers().forEach(response::setHeader);
        byte[] body = outcome.body();
        if (body.length > 0) {
            response.setContentLength(body.length);
            response.getOutputStream().write(body);
        }
    }

    private static void log(HooksealException error, HttpServletRequest request) {
        System.getLogger("hookseal")
                .log(Level.WARNING, "Refused a webhook ({0}): {1}", error.code(), error.getMessage());
    }

    /** Collects a filter's options. Null leaves one at its default. */
    public static final class Builder {
        private final Function<HttpServletRequest, Verifier> verifier;
        private Function<HttpServletRequest, String> url;
        private BiConsumer<HooksealException, HttpServletRequest> onRefusal;
        private String path;
        private String maxBodyBytes;
        private boolean explains;

        private Builder(Function<HttpServletRequest, Verifier> verifier) {
            this.verifier = verifier;
        }

        /** A plain prefix such as {@code /webhooks}, with or without the context path. The default is every path. */
        public Builder path(String prefix) {
            path = prefix;
            return this;
        }

        /** The largest body that is read. The default is 32 MiB. */
        public Builder maxBodyBytes(int limit) {
            maxBodyBytes = Integer.toString(limit);
            return this;
        }

        /** The public URL that the sender calls, for a provider that signs it. The query is the request's own. */
        public Builder url(String publicUrl) {
            return url(request -> publicUrl);
        }

        /** The same, found for each request. */
        public Builder url(Function<HttpServletRequest, String> publicUrl) {
            url = publicUrl;
            return this;
        }

        /** Is told why each request is refused, in place of a warning on the logger {@code hookseal}. */
        public Builder onRefusal(BiConsumer<HooksealException, HttpServletRequest> listener) {
            onRefusal = listener;
            return this;
        }

        /** For development: adds what {@link Verifier#explain} finds to each refusal's message. */
        public Builder explain(boolean isOn) {
            explains = isOn;
            return this;
        }

        /**
         * Checks the options.
         *
         * @throws ConfigException if one is wrong, such as a path that would guard nothing
         */
        public WebhookFilter build() {
            return new WebhookFilter(this);
        }
    }
}
