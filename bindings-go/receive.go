package hookseal

import (
	"maps"
	"net/http"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

// Outcome says what a server does with a request.
type Outcome struct {
	// Delivery is the event to handle. It is nil for a handshake or a refusal.
	Delivery *Delivery
	// Status, Header and Body are the response. For an event they are the success that its provider wants.
	Status int
	Header http.Header
	Body   []byte
	// Err says why the request is refused. It is for the log, never for the sender.
	Err error
}

// Send writes the response.
func (o Outcome) Send(w http.ResponseWriter) {
	maps.Copy(w.Header(), o.Header)
	w.WriteHeader(o.Status)
	w.Write(o.Body)
}

// Receive gives the outcome of a request whose body is read, for a framework that has no use for the middleware. It
// takes what [Verifier.Verify] takes; a handshake by GET has its query in [URL]. A refusal is in the outcome. The error
// is only ever the application's own mistake, such as a missing URL, and the outcome is then a 500.
func (v *Verifier) Receive(header http.Header, body []byte, options ...Option) (Outcome, error) {
	call := library.Begin()
	defer call.End()
	request := pack(call.Space(), header, v.facts.HeaderInitials, body, options)
	return outcomeOf(call, call.Receive(v.native, &request), v.facts, body)
}

func outcomeOf(call *library.Call, status int, facts library.Facts, body []byte) (Outcome, error) {
	outcome := answered(call)
	switch {
	case status == library.OK:
		outcome.Delivery = new(Delivery).fill(call, facts, body)
	case call.StatusKind(status) == library.KindVerification:
		outcome.Err = failure(call, status)
	case status != library.Handshake:
		return outcome, failure(call, status)
	}
	return outcome, nil
}

func answered(call *library.Call) Outcome {
	answer := call.Answer()
	return Outcome{Status: answer.Status, Header: parseHeader(answer.Headers), Body: []byte(answer.Body)}
}
