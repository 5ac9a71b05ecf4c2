package hookseal

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

// Delivery is a genuine event.
type Delivery struct {
	// ID is the key for dropping repeats. It is empty where the provider has none.
	ID string
	// IDSigned is whether there is an id and the signature covers it.
	IDSigned bool
	// Timestamp is the signed time. It is zero where the provider signs none.
	Timestamp time.Time
	// KeyIndex is the position of the first secret that matched.
	KeyIndex int
	// Body is the slice that was verified, not a copy.
	Body []byte
	// BodySigned is false for the few providers whose signature covers only some fields of the body.
	BodySigned bool
}

// fill gives a zero Delivery the event that the call verified.
func (d *Delivery) fill(call *library.Call, facts library.Facts, body []byte) *Delivery {
	id, idSigned, keyIndex, timestamp, hasTimestamp := call.Event()
	d.ID, d.IDSigned, d.KeyIndex, d.Body, d.BodySigned = id, idSigned, keyIndex, body, facts.BodySigned
	if hasTimestamp {
		d.Timestamp = time.Unix(timestamp, 0)
	}
	return d
}

// JSON is [json.Unmarshal] on the body, less any byte order mark. A body that is not JSON gives [ErrInvalidJSON];
// one that does not fit target gives the json package's own error.
func (d *Delivery) JSON(target any) error {
	err := json.Unmarshal(bytes.TrimPrefix(d.Body, []byte("\ufeff")), target)
	if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
		call := library.Begin()
		defer call.End()
		call.Describe(int(ErrInvalidJSON))
		return &Error{ErrInvalidJSON, call.Message(), err}
	}
	return err
}
