//go:build cgo && !hookseal_nocgo

package library

/*
#cgo pkg-config: hookseal-static
#include <hookseal.h>
#cgo noescape hookseal_verify_packed
#cgo nocallback hookseal_verify_packed
#cgo noescape hookseal_verify_webhook_packed
#cgo nocallback hookseal_verify_webhook_packed
*/
import "C"

import (
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

type (
	Verifier = handle[*C.hookseal_verifier]
	Signer   = handle[*C.hookseal_signer]
)

// A Call is reused, which is faster than having Go clear as much stack.
type Call struct {
	space    [packingSpace]byte
	delivery C.hookseal_delivery
	answer   C.hookseal_answer
	failure  C.hookseal_error
}

var calls = sync.Pool{New: func() any { return new(Call) }}

func Begin() *Call   { return calls.Get().(*Call) }
func (c *Call) End() { calls.Put(c) }

func (c *Call) Message() string { return terminated(c.failure.message[:]) }

func (c *Call) Event() (id string, idSigned bool, keyIndex int, timestamp int64, hasTimestamp bool) {
	found := &c.delivery
	id = copied(found.id[:found.id_len])
	return id, bool(found.id_signed), int(found.key_index), int64(found.timestamp), bool(found.has_timestamp)
}

func (c *Call) Answer() Answer {
	return Answer{int(c.answer.status), terminated(c.answer.headers[:]), copied(c.answer.body[:c.answer.body_len])}
}

func (c *Call) NewVerifier(config Config) (*Verifier, Facts, int) {
	settings := configured(config)
	defer C.hookseal_config_free(settings)
	var verifier *C.hookseal_verifier
	if status := C.hookseal_verifier_new(settings, &verifier, &c.failure); status != OK {
		return nil, Facts{}, int(status)
	}
	facts := Facts{uint32(C.hookseal_header_initials(verifier)), bool(C.hookseal_body_signed(verifier))}
	return newHandle(verifier, config, func(unused *C.hookseal_verifier) { C.hookseal_verifier_free(unused) }), facts, OK
}

func (c *Call) NewSigner(config Config) (*Signer, int) {
	settings := configured(config)
	defer C.hookseal_config_free(settings)
	var signer *C.hookseal_signer
	if status := C.hookseal_signer_new(settings, &signer, &c.failure); status != OK {
		return nil, int(status)
	}
	return newHandle(signer, config, func(unused *C.hookseal_signer) { C.hookseal_signer_free(unused) }), OK
}

func configured(config Config) *C.hookseal_config {
	settings := C.hookseal_config_new()
	for _, secret := range config.Secrets {
		C.hookseal_config_add_secret(settings, textAt(secret), size(secret))
	}
	for _, option := range config.Options {
		C.hookseal_config_set(settings, textAt(option[0]), size(option[0]), textAt(option[1]), size(option[1]))
	}
	return settings
}

func (c *Call) VerifyOnce(secret string, r *Request) int {
	return int(C.hookseal_verify_webhook_packed(textAt(secret), size(secret), at(r.Headers), size(r.Headers),
		at(r.Body), size(r.Body), C.int64_t(r.Now)))
}

func (c *Call) Verify(v *Verifier, r *Request) int {
	defer runtime.KeepAlive(v)
	return int(C.hookseal_verify_packed(v.get(), at(r.Headers), size(r.Headers), at(r.Body), size(r.Body),
		C.int64_t(r.Now), at(r.Options), size(r.Options), &c.delivery, &c.failure))
}

func (c *Call) Receive(v *Verifier, r *Request) int {
	defer runtime.KeepAlive(v)
	return int(C.hookseal_receive_packed(v.get(), at(r.Headers), size(r.Headers), at(r.Body), size(r.Body),
		C.int64_t(r.Now), at(r.Options), size(r.Options), &c.delivery, &c.answer, &c.failure))
}

func (c *Call) Step(limit uint64, headers []byte, read uint64, stream Stream) (wanted uint64, status int) {
	status = int(C.hookseal_body_step_packed(C.uint64_t(limit), at(headers), size(headers), C.uint64_t(read),
		C.int(stream), (*C.uint64_t)(&wanted), &c.answer, &c.failure))
	return wanted, status
}

func (c *Call) Decide(v *Verifier, limit uint64, stream Stream, r *Request) int {
	defer runtime.KeepAlive(v)
	return int(C.hookseal_decide_packed(v.get(), C.uint64_t(limit), C.int(stream), at(r.Headers), size(r.Headers),
		at(r.Body), size(r.Body), C.int64_t(r.Now), at(r.Options), size(r.Options), &c.delivery, &c.answer, &c.failure))
}

func (c *Call) Explain(v *Verifier, r *Request) (code, message string, status int) {
	defer runtime.KeepAlive(v)
	var found C.hookseal_explanation
	status = int(C.hookseal_explain_packed(v.get(), at(r.Headers), size(r.Headers), at(r.Body), size(r.Body),
		C.int64_t(r.Now), at(r.Options), size(r.Options), &found, &c.failure))
	return terminated(found.code[:]), terminated(found.message[:]), status
}

func (c *Call) ChallengeResponse(v *Verifier, challenge string) (string, int) {
	defer runtime.KeepAlive(v)
	var out C.hookseal_text
	return textOf(&out, C.hookseal_challenge_response(v.get(), textAt(challenge), size(challenge), &out, &c.failure))
}

func (c *Call) Sign(s *Signer, r *Request) (string, int) {
	defer runtime.KeepAlive(s)
	var out C.hookseal_text
	return textOf(&out, C.hookseal_sign_packed(s.get(), at(r.Body), size(r.Body), C.int64_t(r.Now),
		at(r.Options), size(r.Options), &out, &c.failure))
}

func (c *Call) GenerateSecret() (string, int) {
	var out C.hookseal_text
	return textOf(&out, C.hookseal_generate_secret(&out, &c.failure))
}

func (c *Call) GenerateKeyPair() (signingKey, publicKey string, status int) {
	var signing, public C.hookseal_text
	status = int(C.hookseal_generate_key_pair(&signing, &public, &c.failure))
	return copied(signing.text[:signing.len]), copied(public.text[:public.len]), status
}

func (c *Call) BodyLimit(setting string) (limit uint64, status int) {
	status = int(C.hookseal_body_limit(textAt(setting), size(setting), (*C.uint64_t)(&limit), &c.failure))
	return limit, status
}

func (c *Call) Providers() (string, int) {
	var out C.hookseal_text
	return textOf(&out, C.hookseal_providers(&out))
}

func (c *Call) HashBackend() string {
	var out C.hookseal_text
	name, _ := textOf(&out, C.hookseal_hash_backend(&out))
	return name
}

func (c *Call) AnswerFailure()          { C.hookseal_answer_failure(&c.answer) }
func (c *Call) Describe(status int) int { return int(C.hookseal_describe(C.int(status), &c.failure)) }
func (c *Call) StatusName(status int) string {
	return C.GoString(C.hookseal_status_name(C.int(status)))
}
func (c *Call) StatusKind(status int) int { return int(C.hookseal_status_kind(C.int(status))) }
func (c *Call) Version() string           { return C.GoString(C.hookseal_version()) }

func at(data []byte) *C.char                  { return (*C.char)(unsafe.Pointer(unsafe.SliceData(data))) }
func textAt(text string) *C.char              { return (*C.char)(unsafe.Pointer(unsafe.StringData(text))) }
func size[T string | []byte](data T) C.size_t { return C.size_t(len(data)) }

func textOf(out *C.hookseal_text, status C.enum_hookseal_status) (string, int) {
	return copied(out.text[:out.len]), int(status)
}

func borrowed(field []C.char) string {
	return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(field))), len(field))
}

func copied(field []C.char) string {
	return strings.Clone(borrowed(field))
}

// terminated copies a field that ends at its first NUL.
func terminated(field []C.char) string {
	text, _, _ := strings.Cut(borrowed(field), "\x00")
	return strings.Clone(text)
}
