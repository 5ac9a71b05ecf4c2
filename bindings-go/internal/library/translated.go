//go:build !cgo || hookseal_nocgo

package library

import (
	"encoding/binary"
	"math"
)

const neverLent = math.MaxInt32

// place copies a request in, and gives the addresses of its parts. There is room for `more` bytes after them.
func (c *Call) place(r *Request, leastLentBody, more int) (headers, body, options int32) {
	if len(r.Body) >= leastLentBody && len(r.Body) < neverLent {
		c.host.body = r.Body
		c.expect(len(r.Headers) + len(r.Options) + more)
		return put(c, r.Headers), lentBodyAt, put(c, r.Options)
	}
	c.expect(len(r.Headers) + len(r.Body) + len(r.Options) + more)
	return put(c, r.Headers), put(c, r.Body), put(c, r.Options)
}

func (c *Call) VerifyOnce(secret string, r *Request) (status int) {
	defer c.rescue(&status)
	leastLentBody := neverLent
	if len(r.Body) > packingSpace {
		// Only the key shows whether the library must see the body, and beside a large one it costs little to ask.
		pointer, _ := c.construct(Config{Secrets: []string{secret}}, c.module.Xhookseal_verifier_new)
		leastLentBody = int(c.module.Xleast_lent_body(pointer))
		c.module.Xhookseal_verifier_free(pointer)
	}
	headers, body, _ := c.place(r, leastLentBody, len(secret))
	status = int(c.module.Xhookseal_verify_webhook_packed(put(c, secret), size(secret), headers, size(r.Headers),
		body, size(r.Body), r.Now))
	c.wipe()
	return status
}

func (c *Call) Verify(v *Verifier, r *Request) (status int) {
	defer c.rescue(&status)
	verifier, leastLentBody := c.use(v)
	headers, body, options := c.place(r, leastLentBody, 0)
	return int(c.module.Xhookseal_verify_packed(verifier, headers, size(r.Headers), body, size(r.Body), r.Now,
		options, size(r.Options), c.buffer+deliveryAt, c.buffer+failureAt))
}

func (c *Call) Receive(v *Verifier, r *Request) (status int) {
	defer c.rescue(&status)
	verifier, leastLentBody := c.use(v)
	headers, body, options := c.place(r, leastLentBody, 0)
	return int(c.module.Xhookseal_receive_packed(verifier, headers, size(r.Headers), body, size(r.Body), r.Now,
		options, size(r.Options), c.buffer+deliveryAt, c.buffer+answerAt, c.buffer+failureAt))
}

func (c *Call) Step(limit uint64, headers []byte, read uint64, stream Stream) (wanted uint64, status int) {
	defer c.rescue(&status)
	c.expect(len(headers))
	status = int(c.module.Xhookseal_body_step_packed(int64(limit), put(c, headers), size(headers), int64(read),
		int32(stream), c.buffer+numberAt, c.buffer+answerAt, c.buffer+failureAt))
	return binary.LittleEndian.Uint64(c.result(numberAt)), status
}

func (c *Call) Decide(v *Verifier, limit uint64, stream Stream, r *Request) (status int) {
	defer c.rescue(&status)
	verifier, leastLentBody := c.use(v)
	if r.Explains {
		leastLentBody = neverLent
	}
	headers, body, options := c.place(r, leastLentBody, 0)
	return int(c.module.Xhookseal_decide_packed(verifier, int64(limit), int32(stream), headers, size(r.Headers),
		body, size(r.Body), r.Now, options, size(r.Options), c.buffer+deliveryAt, c.buffer+answerAt, c.buffer+failureAt))
}

func (c *Call) Explain(v *Verifier, r *Request) (code, message string, status int) {
	defer c.rescue(&status)
	verifier, _ := c.use(v)
	headers, body, options := c.place(r, neverLent, 0)
	status = int(c.module.Xhookseal_explain_packed(verifier, headers, size(r.Headers), body, size(r.Body), r.Now,
		options, size(r.Options), c.buffer+textAt, c.buffer+failureAt))
	if status != OK {
		return "", "", status
	}
	return terminated(c.result(textAt)), terminated(c.result(textAt + 64)), OK
}

func (c *Call) ChallengeResponse(v *Verifier, challenge string) (_ string, status int) {
	defer c.rescue(&status)
	verifier, _ := c.use(v)
	c.expect(len(challenge))
	return c.text(textAt, c.module.Xhookseal_challenge_response(verifier, put(c, challenge), size(challenge),
		c.buffer+textAt, c.buffer+failureAt))
}

func (c *Call) Sign(s *Signer, r *Request) (_ string, status int) {
	defer c.rescue(&status)
	var signer int32
	if s != nil {
		signer, _ = c.construct(s.config(), c.module.Xhookseal_signer_new)
	}
	_, body, options := c.place(r, neverLent, 0)
	signed := c.module.Xhookseal_sign_packed(signer, body, size(r.Body), r.Now, options, size(r.Options),
		c.buffer+textAt, c.buffer+failureAt)
	c.module.Xhookseal_signer_free(signer)
	return c.text(textAt, signed)
}

func (c *Call) GenerateSecret() (_ string, status int) {
	defer c.rescue(&status)
	return c.text(textAt, c.module.Xhookseal_generate_secret(c.buffer+textAt, c.buffer+failureAt))
}

func (c *Call) GenerateKeyPair() (signingKey, publicKey string, status int) {
	defer c.rescue(&status)
	made := c.module.Xhookseal_generate_key_pair(c.buffer+textAt, c.buffer+otherAt, c.buffer+failureAt)
	signingKey, _ = c.text(textAt, made)
	publicKey, status = c.text(otherAt, made)
	return signingKey, publicKey, status
}

func (c *Call) BodyLimit(setting string) (limit uint64, status int) {
	defer c.rescue(&status)
	c.expect(len(setting))
	status = int(c.module.Xhookseal_body_limit(put(c, setting), size(setting), c.buffer+numberAt, c.buffer+failureAt))
	return binary.LittleEndian.Uint64(c.result(numberAt)), status
}

func (c *Call) Providers() (string, int) {
	return c.text(textAt, c.module.Xhookseal_providers(c.buffer+textAt))
}

func (c *Call) HashBackend() string { return "crypto/hmac" }

func (c *Call) AnswerFailure() { c.module.Xhookseal_answer_failure(c.buffer + answerAt) }

func (c *Call) Describe(status int) int {
	return int(c.module.Xhookseal_describe(int32(status), c.buffer+failureAt))
}

func (c *Call) StatusName(status int) string {
	return terminated((*c.memory)[c.module.Xhookseal_status_name(int32(status)):])
}

func (c *Call) StatusKind(status int) int { return int(c.module.Xhookseal_status_kind(int32(status))) }
func (c *Call) Version() string           { return terminated((*c.memory)[c.module.Xhookseal_version():]) }
