package hookseal

import (
	"net/http"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

// Verifier holds the keys and settings of one endpoint. It never changes, any number of goroutines may share it, and
// the garbage collector frees it. No way of printing it shows its keys.
type Verifier struct {
	native *library.Verifier
	facts  library.Facts
}

// NewVerifier checks the configuration and prepares its keys.
func NewVerifier(config Config) (*Verifier, error) {
	call := library.Begin()
	defer call.End()
	verifier, facts, status := call.NewVerifier(config.native())
	if status != library.OK {
		return nil, failure(call, status)
	}
	return &Verifier{verifier, facts}, nil
}

// Verify gives the event if the request is genuine, and otherwise an [*Error] that says why not.
// The body must be the bytes as they came. The options are [At], [URL] and [Method].
func (v *Verifier) Verify(header http.Header, body []byte, options ...Option) (*Delivery, error) {
	// This is small enough to inline, so that the Delivery can live on the caller's stack.
	return v.verify(&Delivery{}, header, body, options)
}

func (v *Verifier) verify(delivery *Delivery, header http.Header, body []byte, options []Option) (*Delivery, error) {
	call := library.Begin()
	defer call.End()
	request := pack(call.Space(), header, v.facts.HeaderInitials, body, options)
	if status := call.Verify(v.native, &request); status != library.OK {
		return nil, failure(call, status)
	}
	return delivery.fill(call, v.facts, body), nil
}

// Explanation says why a request does or does not verify.
type Explanation struct {
	// Code is "ok", "body_reserialized" and so on.
	Code    string
	Message string
}

// Explain tries the usual mistakes, for a person who is debugging. It takes what [Verifier.Verify] takes, and never
// makes a request count as verified: a nil error means only that there is an explanation.
func (v *Verifier) Explain(header http.Header, body []byte, options ...Option) (Explanation, error) {
	call := library.Begin()
	defer call.End()
	request := pack(call.Space(), header, allInitials, body, options)
	code, message, status := call.Explain(v.native, &request)
	return Explanation{code, message}, failure(call, status)
}

// ChallengeResponse gives the value of the response header that answers a Standard Webhooks endpoint challenge.
func (v *Verifier) ChallengeResponse(challenge string) (string, error) {
	call := library.Begin()
	defer call.End()
	response, status := call.ChallengeResponse(v.native, challenge)
	return response, failure(call, status)
}
