package hookseal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

// MiddlewareConfig holds the settings of [NewMiddleware]. A zero field means the default.
type MiddlewareConfig struct {
	// Verifier checks every request. Set either this or VerifierFor.
	Verifier *Verifier
	// VerifierFor finds the verifier of a request that is not yet trusted. With none the request is refused;
	// with an error the answer is a 500, so that the sender tries again.
	VerifierFor func(*http.Request) (*Verifier, error)
	// MaxBodyBytes is the largest body that is read.
	MaxBodyBytes int64
	// URL is the public URL that the sender calls, for a provider that signs it. A request's query replaces its own.
	URL string
	// URLFor finds that URL for each request, in place of URL.
	URLFor func(*http.Request) string
	// OnRefusal is told why a request is refused. The default writes a warning to the default [slog.Logger].
	// The application's own mistakes, which get a 500, always go to that logger instead.
	OnRefusal func(error, *http.Request)
	// Explain adds what [Verifier.Explain] finds to each refusal. It is slow, and is for development.
	Explain bool
}

type deliveryKey struct{}

// DeliveryFrom gives the event that the middleware verified for this request's context, or nil outside of it.
func DeliveryFrom(ctx context.Context) *Delivery {
	delivery, _ := ctx.Value(deliveryKey{}).(*Delivery)
	return delivery
}

// Middleware is [NewMiddleware] with this verifier and the default settings. It panics if the verifier is nil.
func (v *Verifier) Middleware(next http.Handler) http.Handler {
	wrap, err := NewMiddleware(MiddlewareConfig{Verifier: v})
	if err != nil {
		panic(err)
	}
	return wrap(next)
}

// NewMiddleware makes middleware that lets only genuine events through, whatever their method and path, and answers
// all else itself. The handler gets the event from [DeliveryFrom], and can still read the request's body.
func NewMiddleware(config MiddlewareConfig) (func(http.Handler) http.Handler, error) {
	if (config.Verifier == nil) == (config.VerifierFor == nil) {
		return nil, &Error{Code: ErrInvalidOption, Message: "Set exactly one of Verifier and VerifierFor."}
	}
	setting := ""
	if config.MaxBodyBytes != 0 {
		setting = strconv.FormatInt(config.MaxBodyBytes, 10)
	}
	call := library.Begin()
	defer call.End()
	limit, status := call.BodyLimit(setting)
	if status != library.OK {
		return nil, failure(call, status)
	}
	return func(next http.Handler) http.Handler { return &middleware{config, limit, next} }, nil
}

type middleware struct {
	config MiddlewareConfig
	limit  uint64
	next   http.Handler
}

func (m *middleware) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reading := reading{limit: m.limit, framing: framingOf(r)}
	outcome, mistake := reading.readAll(r)
	if outcome.Status != 0 {
		// Otherwise the server would wait for the rest of the body before it answers, to keep the connection.
		outcome.Header.Set("Connection", "close")
	} else {
		outcome, mistake = m.decide(withBody(r.Context(), r, reading.body), &reading)
	}
	if outcome.Delivery != nil {
		m.next.ServeHTTP(w, withBody(context.WithValue(r.Context(), deliveryKey{}, outcome.Delivery), r, reading.body))
		return
	}
	m.report(cmp.Or(mistake, outcome.Err), r)
	outcome.Send(w)
}

func (m *middleware) decide(r *http.Request, read *reading) (Outcome, error) {
	verifier, url := m.config.Verifier, m.config.URL
	var mistake error
	if m.config.VerifierFor != nil {
		verifier, mistake = m.config.VerifierFor(r)
	}
	if verifier == nil {
		verifier = new(Verifier)
	} else if m.config.URLFor != nil && mistake == nil {
		url = m.config.URLFor(r)
	}

	call := library.Begin()
	defer call.End()
	if mistake != nil {
		call.AnswerFailure()
		// Not wrapped, so that no error of the application's can pass for a refusal.
		return answered(call), fmt.Errorf("VerifierFor: %v", mistake)
	}
	initials, options := verifier.facts.HeaderInitials, []Option{URL(url), Method(r.Method), {name: "query", value: r.URL.RawQuery}}
	if m.config.Explain {
		initials, options = allInitials, append(options, Option{name: "explain", value: "true"})
	}
	request := pack(append(call.Space(), read.framing...), r.Header, initials, read.body, options)
	request.Explains = m.config.Explain
	return outcomeOf(call, call.Decide(verifier.native, m.limit, read.stream, &request), verifier.facts, read.body)
}

func (m *middleware) report(cause error, r *http.Request) {
	if cause == nil {
		return
	}
	var details []any
	if failure := (*Error)(nil); errors.As(cause, &failure) {
		details = append(details, "code", failure.Code.String())
	}
	details = append(details, "error", cause.Error())
	switch {
	case !errors.Is(cause, ErrVerification):
		slog.ErrorContext(r.Context(), "hookseal could not check a webhook", details...)
	case m.config.OnRefusal != nil:
		m.config.OnRefusal(cause, r)
	default:
		slog.WarnContext(r.Context(), "hookseal refused a webhook", details...)
	}
}

func withBody(ctx context.Context, r *http.Request, body []byte) *http.Request {
	r = r.WithContext(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return r
}
