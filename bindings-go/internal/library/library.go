// Package library calls hookseal's C API. The linked files do so through cgo, and the translated files through a copy
// of the library in plain Go. Both declare the same names.
//
// A [Call] holds the memory for results. Its methods return a status, and leave the rest to be read before [Call.End].
package library

// The statuses that are no failure.
const (
	OK        = 0
	Handshake = 100
)

// Whose mistake a status is.
const (
	KindConfig       = 1
	KindVerification = 2
)

// A Stream says how a request's body stands. The header describes each.
type Stream int32

const (
	Open Stream = iota
	Ended
	EndedUnsure
	Broken
	Consumed
)

// packingSpace is enough for a usual request's headers and options.
const packingSpace = 2048

// Config is the secrets, and each option's name and value.
type Config struct {
	Secrets []string
	Options [][2]string
}

// Request has its headers and options as packed blocks.
type Request struct {
	Headers, Options, Body []byte
	Now                    int64
	// Explains is whether the options ask for a refusal to be explained.
	Explains bool
}

// Answer has its headers as lines.
type Answer struct {
	Status        int
	Headers, Body string
}

// Facts never change for a verifier, and so are asked for once.
type Facts struct {
	HeaderInitials uint32
	BodySigned     bool
}

// Space is empty memory to pack a request in.
func (c *Call) Space() []byte {
	return c.space[:0]
}
