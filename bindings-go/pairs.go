package hookseal

import (
	"encoding/binary"
	"math"
	"net/http"
	"strings"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

// allInitials makes pack keep every header.
const allInitials = math.MaxUint32

// pack lays out the two blocks that the library's _packed functions read. It leaves out the headers that initials, from
// hookseal_header_initials, rules out: copying them would take a tenth of a small verification.
func pack(space []byte, header http.Header, initials uint32, body []byte, options []Option) library.Request {
	for name, values := range header {
		if name != "" && initials>>(name[0]%32)&1 == 0 {
			continue
		}
		for _, value := range values {
			space = appendPair(space, name, value)
		}
	}
	split := len(space)
	for i := range options {
		if options[i].value != "" {
			space = appendPair(space, options[i].name, options[i].value)
		}
	}
	return library.Request{Headers: space[:split], Options: space[split:], Body: body, Now: unixTime(options)}
}

func appendPair(block []byte, name, value string) []byte {
	block = binary.LittleEndian.AppendUint64(block, uint64(uint32(len(name)))|uint64(len(value))<<32)
	return append(append(block, name...), value...)
}

// parseHeader reads the library's lines of "name: value\r\n".
func parseHeader(lines string) http.Header {
	header := http.Header{}
	for line := range strings.Lines(lines) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\r\n"), ": ")
		header.Add(name, value)
	}
	return header
}
