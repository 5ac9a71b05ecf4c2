package hookseal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

// GuardConfig holds the settings of a [Guard]. A zero field means the default.
type GuardConfig struct {
	// Verifier checks every request. Set either this or VerifierFor.
	Verifier *Verifier
	// VerifierFor finds the verifier of a request that is not yet trusted. With none the request is refused;
	// with an error or a panic the answer is a 500, so that the sender tries again.
	VerifierFor func(*http.Request) (*Verifier, error)
	// MaxBodyBytes is the largest body that is read.
	MaxBodyBytes int64
	// URL is the public URL that the sender calls, for a provider that signs it. A request's query replaces its own.
	URL string
	// URLFor finds that URL for each request that has a verifier, in place of URL. With a panic the answer is a 500.
	URLFor func(*http.Request) string
	// OnRefusal is told why a request is refused. The default writes a warning to the default [slog.Logger].
	// The application's own mistakes, which get a 500, always go to that logger instead.
	OnRefusal func(error, *http.Request)
	// Explain adds what [Verifier.Explain] finds to each refusal. It is slow, and is for development.
	Explain bool
}

// A Guard lets only genuine events through to a handler, whatever their method and path, and answers all else itself.
type Guard struct {
	config GuardConfig
	// first is where every request starts from.
	first progress
}

// NewGuard checks the settings.
func NewGuard(config GuardConfig) (*Guard, error) {
	if (config.Verifier == nil) == (config.VerifierFor == nil) {
		return nil, &Error{Code: ErrInvalidOption, Message: "Set exactly one of Verifier and VerifierFor.", kind: "config"}
	}
	first := progress{url: config.URL, verifier: new(Verifier)}
	if config.Verifier != nil {
		first.verifier, first.flags = config.Verifier, library.VerifierKnown
	}
	if config.URLFor == nil {
		first.flags |= library.URLKnown
	}
	if config.Explain {
		first.flags |= library.Explains
	}
	if config.MaxBodyBytes != 0 {
		first.limit = strconv.FormatInt(config.MaxBodyBytes, 10)
	}
	if err := failure(library.Begin(library.CheckLimit, 0, 0).Optional(first.limit).Send(nil, nil)); err != nil {
		return nil, err
	}
	return &Guard{config, first}, nil
}

// Receive reads and checks a request, for a framework with handlers of its own kind. It logs a refusal or a failure, and
// leaves the body to be read again. Run the handler only if the outcome has a Delivery, and otherwise send the outcome.
func (g *Guard) Receive(r *http.Request) Outcome {
	for done := g.first; ; {
		var err error
		switch step := done.step(r); step.Kind() {
		case library.Read:
			done.read(r, int64(min(step.Number(), 1<<62)))
		case library.FindVerifier, library.FindURL:
			err = g.lookUp(step.Kind(), r, &done)
		case library.Fetch, library.Wait:
			done.ticket = done.verifier.runErrand(step)
		case library.Handle:
			r.Body = done.reader()
			return outcomeIn(step, done.verifier.subject, done.body)
		case library.Send:
			return g.report(r, step, nil)
		default:
			err = errorIn(step, nil)
		}
		if err != nil {
			return g.report(r, failedStep(), err)
		}
	}
}

func (g *Guard) lookUp(wanted library.Kind, r *http.Request, done *progress) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	r.Body = done.reader()
	if wanted == library.FindURL {
		done.url, done.flags = g.config.URLFor(r), done.flags|library.URLKnown
		return nil
	}
	verifier, err := g.config.VerifierFor(r)
	if done.flags |= library.VerifierKnown; verifier != nil {
		done.verifier = verifier
	}
	return err
}

// report logs an answer that the handler has no part in, with the application's own error if that is its cause.
func (g *Guard) report(r *http.Request, step library.Reply, own error) Outcome {
	outcome, line := outcomeIn(step, nil, nil), step.Field(library.LogLineField)
	switch {
	case own != nil:
		slog.ErrorContext(r.Context(), line, "error", own)
	case step.Has(library.IsFailure):
		slog.ErrorContext(r.Context(), line, "code", step.Field(library.CodeField))
	case outcome.Err == nil && line != "":
		slog.WarnContext(r.Context(), line)
	case outcome.Err == nil:
	case g.config.OnRefusal != nil:
		g.config.OnRefusal(outcome.Err, r)
	default:
		slog.WarnContext(r.Context(), line, "code", step.Field(library.CodeField))
	}
	return outcome
}

// progress is what has been done for one request. The core's guard keeps nothing, so each step is told all of it.
type progress struct {
	flags      uint32
	limit, url string
	// verifier has no subject until one is found.
	verifier *Verifier
	ticket   int
	body     []byte
}

func (p *progress) step(r *http.Request) library.Reply {
	call := library.Begin(library.Guard, p.flags|library.Fetches, time.Now().Unix()).Ticket(p.ticket)
	call.Optional(p.limit, p.url, r.Method).Add("?" + r.URL.RawQuery)
	// net/http takes the first two out of the headers, and a request that a program made may lack the third.
	if call.Add("host", r.Host); r.ContentLength < 0 {
		call.Add("transfer-encoding", "chunked")
	} else if r.Header.Get("Content-Length") == "" {
		call.Add("content-length", strconv.FormatInt(r.ContentLength, 10))
	}
	return wantedHeaders{}.write(call, r.Header).Send(p.verifier.subject, p.body)
}

func (p *progress) read(r *http.Request, most int64) {
	var err error
	if r.Body != nil {
		p.body, err = io.ReadAll(io.LimitReader(r.Body, most))
	}
	switch earlier := (*http.MaxBytesError)(nil); {
	case errors.As(err, &earlier):
		p.limit, p.body, p.flags = strconv.FormatInt(max(earlier.Limit, 1), 10), nil, p.flags|library.Overflowed
	case int64(len(p.body)) == most:
		p.body, p.flags = nil, p.flags|library.Overflowed
	case errors.Is(err, http.ErrBodyReadAfterClose):
		p.flags |= library.Consumed
	case err != nil:
		p.flags |= library.Broken
	case r.ContentLength < 0:
		// A chunked body that was read before looks just like an empty one.
		p.flags |= library.EndedUnsure
	default:
		p.flags |= library.Ended
	}
}

func (p *progress) reader() io.ReadCloser {
	return io.NopCloser(bytes.NewReader(p.body))
}
