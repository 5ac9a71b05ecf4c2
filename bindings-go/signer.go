package hookseal

import (
	"net/http"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

// Signer signs bodies as a provider would. Like a [Verifier], it may be shared and shows no key when printed.
type Signer struct {
	native *library.Signer
}

// NewSigner makes a signer that sends one signature for each secret.
func NewSigner(config Config) (*Signer, error) {
	call := library.Begin()
	defer call.End()
	signer, status := call.NewSigner(config.native())
	if status != library.OK {
		return nil, failure(call, status)
	}
	return &Signer{signer}, nil
}

// Sign gives the headers to send with body. The options are [ID], [At], [URL], [Method] and [SignedHeader].
func (s *Signer) Sign(body []byte, options ...Option) (http.Header, error) {
	call := library.Begin()
	defer call.End()
	request := pack(call.Space(), nil, allInitials, body, options)
	lines, status := call.Sign(s.native, &request)
	if status != library.OK {
		return nil, failure(call, status)
	}
	return parseHeader(lines), nil
}
