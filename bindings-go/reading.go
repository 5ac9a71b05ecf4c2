package hookseal

import (
	"errors"
	"io"
	"math"
	"net/http"
	"strconv"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

// A reading is a request's body on its way in. The library says how much to read, and what each ending means.
type reading struct {
	limit   uint64
	framing []byte
	body    []byte
	stream  library.Stream
}

// framingOf packs what net/http has taken out of the headers.
func framingOf(r *http.Request) []byte {
	if r.ContentLength < 0 {
		return appendPair(nil, "transfer-encoding", "chunked")
	}
	return appendPair(nil, "content-length", strconv.FormatInt(r.ContentLength, 10))
}

// readAll gives the zero outcome once the body is whole.
func (read *reading) readAll(r *http.Request) (Outcome, error) {
	wanted, outcome, mistake := read.step(read.limit, 0)
	if wanted == 0 {
		return outcome, mistake
	}
	var err error
	if r.Body != nil {
		read.body, err = io.ReadAll(io.LimitReader(r.Body, int64(min(wanted, math.MaxInt64))))
	}
	limit, size := read.limit, uint64(len(read.body))
	switch earlier := (*http.MaxBytesError)(nil); {
	case errors.As(err, &earlier):
		limit, size = uint64(earlier.Limit), uint64(earlier.Limit)+1
	case errors.Is(err, http.ErrBodyReadAfterClose):
		read.stream = library.Consumed
	case err != nil:
		read.stream = library.Broken
	case r.ContentLength < 0:
		// A chunked body that was read before looks just like an empty one.
		read.stream = library.EndedUnsure
	default:
		read.stream = library.Ended
	}
	_, outcome, mistake = read.step(limit, size)
	return outcome, mistake
}

func (read *reading) step(limit, size uint64) (wanted uint64, outcome Outcome, mistake error) {
	call := library.Begin()
	defer call.End()
	wanted, status := call.Step(limit, read.framing, size, read.stream)
	if status == library.OK {
		return wanted, outcome, nil
	}
	outcome, mistake = outcomeOf(call, status, library.Facts{}, nil)
	return 0, outcome, mistake
}
