//go:build !cgo || hookseal_nocgo

package library

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"sync"

	"github.com/hookseal/hookseal/bindings-go/internal/translated"
)

// Where results lie in a Call's buffer. Arguments follow them.
const (
	failureAt  = 0
	deliveryAt = 2048
	answerAt   = 4096
	numberAt   = 7680
	textAt     = 8192
	otherAt    = textAt + 8200
	resultsEnd = otherAt + 8200
)

// maxKeptMemory is the most that an instance may have grown to and still be used again.
const maxKeptMemory = 16 << 20

const statusInternal = 10

// A Call is an instance of the library, with memory of its own. It serves one goroutine at a time.
type Call struct {
	space    [packingSpace]byte
	module   *translated.Module
	memory   *[]byte
	host     host
	prepared preparedVerifiers
	// The buffer's address and size, and where the next argument goes.
	buffer, capacity, next int32
	// trap says why the instance stopped. Its memory cannot be trusted after that.
	trap string
}

// The collector drops instances that lie idle.
var calls = sync.Pool{New: func() any {
	c := new(Call)
	c.module = translated.New(&c.host)
	c.memory = c.module.Xmemory().Slice()
	c.host.memory = c.memory
	c.module.Xstart()
	c.expect(0)
	return c
}}

func Begin() *Call {
	c := calls.Get().(*Call)
	c.forgetUnreachable()
	return c
}

func (c *Call) End() {
	c.host.body, c.host.macs = nil, nil
	if c.trap == "" && len(*c.memory) <= maxKeptMemory {
		calls.Put(c)
	}
}

// rescue turns a panic of the library's, which in WebAssembly is a trap, into a status.
func (c *Call) rescue(status *int) {
	if cause := recover(); cause != nil {
		*status, c.trap = statusInternal, fmt.Sprintf("hookseal failed internally and verified nothing: %v", cause)
	}
}

// expect makes room for arguments of this size in all. It may move the buffer.
func (c *Call) expect(size int) {
	if size > math.MaxInt32/4 {
		panic("without cgo, a request that must be copied can have at most 512 MiB")
	}
	if needed := int32(resultsEnd + size); needed > c.capacity {
		capacity := needed + needed/4
		c.buffer, c.capacity = c.module.Xreserve(c.buffer, c.capacity, capacity), capacity
		if c.buffer == 0 {
			panic("out of memory")
		}
	}
	c.next = c.buffer + resultsEnd
}

// put copies an argument into the room that expect made.
func put[T string | []byte](c *Call, data T) (address int32) {
	address = c.next
	c.next += int32(copy((*c.memory)[address:c.buffer+c.capacity], data))
	return address
}

func size[T string | []byte](data T) int32 { return int32(len(data)) }

// wipe clears the arguments, where they held a secret.
func (c *Call) wipe() {
	clear((*c.memory)[c.buffer+resultsEnd : c.next])
}

func (c *Call) result(offset int32) []byte { return (*c.memory)[c.buffer+offset:] }

func (c *Call) word(offset int32) int32 { return int32(binary.LittleEndian.Uint32(c.result(offset))) }

// text takes a hookseal_text out of the buffer, since it may be a new secret.
func (c *Call) text(offset, status int32) (string, int) {
	if status != OK {
		return "", int(status)
	}
	field := c.result(offset + 4)[:c.word(offset)]
	defer clear(field)
	return string(field), OK
}

func terminated(field []byte) string {
	return string(field[:bytes.IndexByte(field, 0)])
}

// The offsets from here on are those of the header's structs where size_t has 32 bits.

func (c *Call) Message() string {
	if c.trap != "" {
		return c.trap
	}
	return terminated(c.result(failureAt + 4))
}

// Event is what the library found in a genuine request. A struct would be copied twice on its way out.
func (c *Call) Event() (id string, idSigned bool, keyIndex int, timestamp int64, hasTimestamp bool) {
	found := c.result(deliveryAt)
	timestamp, keyIndex = int64(binary.LittleEndian.Uint64(found)), int(c.word(deliveryAt+8))
	return string(found[18:][:c.word(deliveryAt+12)]), found[17] != 0, keyIndex, timestamp, found[16] != 0
}

func (c *Call) Answer() Answer {
	if c.trap != "" {
		sound := Begin()
		defer sound.End()
		sound.AnswerFailure()
		return sound.Answer()
	}
	found := c.result(answerAt)
	return Answer{int(binary.LittleEndian.Uint16(found)), terminated(found[2:]), string(found[1032:][:c.word(answerAt+1028)])}
}
