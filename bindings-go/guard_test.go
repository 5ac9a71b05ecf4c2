package hookseal

import (
	"bytes"
	"errors"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// The suite in tests/adapters covers what every language's adapter does. These are Go's own settings and traps.

type served struct {
	status    int
	log, body string
	refusal   error
}

func serve(t *testing.T, config GuardConfig, r *http.Request) served {
	t.Helper()
	return serveWith(t, config, r, func(w http.ResponseWriter, r *http.Request, _ *Delivery) error {
		w.WriteHeader(200)
		_, err := io.Copy(w, r.Body)
		return err
	})
}

func serveWith(t *testing.T, config GuardConfig, r *http.Request, handle HandlerFunc) (result served) {
	t.Helper()
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	config.OnRefusal = func(err error, _ *http.Request) { result.refusal = err }
	recorder := httptest.NewRecorder()
	must(NewGuard(config)).Handler(handle).ServeHTTP(recorder, r)
	result.status, result.log, result.body = recorder.Code, logged.String(), recorder.Body.String()
	return result
}

func request(header http.Header) *http.Request {
	r := httptest.NewRequest("POST", "/in?a=1", bytes.NewReader(event))
	r.Header = header
	return r
}

func TestBadSettingsAreRefused(t *testing.T) {
	verifier := newVerifier(t)
	find := func(*http.Request) (*Verifier, error) { return verifier, nil }
	for _, config := range []GuardConfig{{}, {Verifier: verifier, VerifierFor: find}, {Verifier: verifier, MaxBodyBytes: -1}} {
		if _, err := NewMiddleware(config); !errors.Is(err, ErrInvalidOption) {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}

func TestTheLargestLimitWorks(t *testing.T) {
	got := serve(t, GuardConfig{Verifier: newVerifier(t), MaxBodyBytes: math.MaxInt64}, request(signed(t, event)))
	if got != (served{status: 200, body: string(event)}) {
		t.Fatalf("got %+v", got)
	}
}

func TestOnRefusalReplacesTheLog(t *testing.T) {
	got := serve(t, GuardConfig{Verifier: newVerifier(t)}, request(signed(t, nil)))
	if got.status != 401 || got.log != "" || !errors.Is(got.refusal, ErrSignatureMismatch) {
		t.Fatalf("got %+v", got)
	}
}

func TestAnEarlierLimitIsA413(t *testing.T) {
	r := request(signed(t, event))
	r.Body = http.MaxBytesReader(nil, r.Body, 5)
	got := serve(t, GuardConfig{Verifier: newVerifier(t)}, r)
	if got.status != 413 || !errors.Is(got.refusal, ErrBodyTooLarge) {
		t.Fatalf("got %+v", got)
	}
}

func TestARequestWithNoBody(t *testing.T) {
	r := must(http.NewRequest("GET", "/", nil))
	r.Header = signed(t, nil)
	if got := serve(t, GuardConfig{Verifier: newVerifier(t)}, r); got != (served{status: 200}) {
		t.Fatalf("got %+v", got)
	}
}

func TestTheFunctionsSeeTheRequestAndLeaveItsBody(t *testing.T) {
	config := Config{Secrets: []string{"a-secret-for-square"}, Provider: "square"}
	header := must(must(NewSigner(config)).Sign(event, URL("https://example.com/in?a=1")))
	got := serve(t, GuardConfig{
		VerifierFor: func(r *http.Request) (*Verifier, error) {
			if !bytes.Equal(must(io.ReadAll(r.Body)), event) {
				return nil, nil
			}
			return NewVerifier(config)
		},
		URLFor: func(r *http.Request) string { return "https://example.com" + r.URL.Path },
	}, request(header))
	if got != (served{status: 200, body: string(event)}) {
		t.Fatalf("got %+v", got)
	}
}

func TestTheApplicationsMistakesAreLoggedAndGetA500(t *testing.T) {
	partlyRead := request(signed(t, event))
	partlyRead.Body.Read(make([]byte, 3))
	failing := func(*http.Request) (*Verifier, error) { return newVerifier(t), errors.New("database is down") }
	panicking := func(r *http.Request) string { r.Form["url"] = nil; return "" }
	needsURL := must(NewVerifier(Config{Secrets: []string{"a-secret-for-square"}, Provider: "square"}))
	for want, got := range map[string]served{
		"body_consumed":    serve(t, GuardConfig{Verifier: newVerifier(t)}, partlyRead),
		"database is down": serve(t, GuardConfig{VerifierFor: failing}, request(signed(t, event))),
		"nil map":          serve(t, GuardConfig{Verifier: needsURL, URLFor: panicking}, request(http.Header{})),
		"invalid_option":   serve(t, GuardConfig{Verifier: needsURL}, request(http.Header{})),
	} {
		if got.status != 500 || got.body != "Webhook not handled\n" || got.refusal != nil || !strings.Contains(got.log, want) {
			t.Errorf("%s: got %+v", want, got)
		}
	}
}

func TestAHandlersErrorIsLoggedAndIsA500UnlessItHasAnswered(t *testing.T) {
	for want, answer := range map[served]func(http.ResponseWriter){
		{status: 500, body: "Webhook not handled\n"}: func(w http.ResponseWriter) { w.Header().Set("Retry-After", "5") },
		{status: 429}:               func(w http.ResponseWriter) { w.WriteHeader(429) },
		{status: 200, body: "fine"}: func(w http.ResponseWriter) { io.WriteString(w, "fine") },
		{status: 200}:               func(w http.ResponseWriter) { w.(http.Flusher).Flush() },
	} {
		got := serveWith(t, GuardConfig{Verifier: newVerifier(t)}, request(signed(t, event)), func(w http.ResponseWriter, _ *http.Request, _ *Delivery) error {
			answer(w)
			// Not even one of hookseal's own errors may pass for a refusal.
			return errors.Join(errors.New("database is down"), ErrVerification)
		})
		if want.log = got.log; got != want || !strings.Contains(got.log, "database is down") {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAnInterimStatusIsNoAnswer(t *testing.T) {
	server := httptest.NewServer(newVerifier(t).Handler(func(w http.ResponseWriter, _ *http.Request, _ *Delivery) error {
		w.WriteHeader(http.StatusProcessing)
		return nil
	}))
	defer server.Close()
	r := must(http.NewRequest("POST", server.URL, bytes.NewReader(event)))
	r.Header = signed(t, event)
	if response := must(server.Client().Do(r)); response.StatusCode != 204 {
		t.Fatal(response.Status)
	}
}

// Echo's wrapper for middleware writes a handler's error only after the middleware has returned.
func TestMiddlewareLeavesTheResponseToItsRouter(t *testing.T) {
	var id string
	recorder := httptest.NewRecorder()
	newVerifier(t).Middleware(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		id = DeliveryFrom(r.Context()).ID
	})).ServeHTTP(recorder, request(signed(t, event, ID("evt_1"))))
	if recorder.WriteHeader(503); recorder.Code != 503 || id != "evt_1" {
		t.Fatalf("got %d and %q", recorder.Code, id)
	}
}

func TestWithNoMiddlewareAHandlerStopsWhereItAsksForTheDelivery(t *testing.T) {
	if got := panicOf(func() { DeliveryFrom(t.Context()) }); !strings.Contains(got, "Middleware") {
		t.Fatal(got)
	}
}

func TestASchemeMaySignTheHost(t *testing.T) {
	config := Config{Secrets: []string{"key"}, Scheme: `{"header": "Sig", "signed": "{header:Host}|{body}"}`}
	header := must(must(NewSigner(config)).Sign(event, SignedHeader("Host", "example.com")))
	header.Del("Host")
	if got := serve(t, GuardConfig{Verifier: must(NewVerifier(config))}, request(header)); got.status != 200 {
		t.Fatalf("got %+v", got)
	}
}

func TestASchemeMaySignTheLength(t *testing.T) {
	config := Config{Secrets: []string{"key"}, Scheme: `{"header": "Sig", "signed": "{header:Content-Length}|{body}"}`}
	server := httptest.NewServer(must(NewVerifier(config)).Handler(func(http.ResponseWriter, *http.Request, *Delivery) error { return nil }))
	defer server.Close()
	sent := must(http.NewRequest("POST", server.URL, strings.NewReader("{}")))
	sent.Header = must(must(NewSigner(config)).Sign([]byte("{}"), SignedHeader("Content-Length", "2")))
	answer := must(server.Client().Do(sent))
	defer answer.Body.Close()
	if answer.StatusCode != 204 {
		t.Fatal(answer.Status)
	}
}
