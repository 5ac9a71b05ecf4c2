//go:build !cgo || hookseal_nocgo

package library

import (
	"runtime"
	"slices"
	"sync/atomic"
)

// A Verifier is shared between goroutines and an instance is not, so it holds its settings, and each instance prepares
// it on first use. The settings are behind a function so that no way of printing shows them.
type Verifier struct {
	config   func() Config
	identity *identity
}

// A Signer is prepared for each call.
type Signer struct {
	config func() Config
}

// An identity outlives its Verifier, to tell the instances that they must forget its keys.
type identity struct {
	slot        uint32
	unreachable atomic.Bool
}

// slots bounds the verifiers that one instance keeps. A new one takes the place of an older.
const slots = 1024

var verifiersMade, verifiersLost atomic.Uint32

type preparedVerifiers struct {
	slots    [slots]prepared
	lostSeen uint32
}

type prepared struct {
	identity *identity
	pointer  int32
	// From this size on a body is not copied in.
	leastLentBody int
	macs          []keyedMAC
}

func hidden(config Config) func() Config {
	config.Secrets = slices.Clone(config.Secrets)
	return func() Config { return config }
}

func (c *Call) NewVerifier(config Config) (_ *Verifier, _ Facts, status int) {
	defer c.rescue(&status)
	v := &Verifier{hidden(config), &identity{slot: verifiersMade.Add(1) % slots}}
	ready, status := c.prepare(v)
	if status != OK {
		return nil, Facts{}, status
	}
	runtime.AddCleanup(v, func(lost *identity) {
		lost.unreachable.Store(true)
		verifiersLost.Add(1)
	}, v.identity)
	initials, signed := c.module.Xhookseal_header_initials(ready.pointer), c.module.Xhookseal_body_signed(ready.pointer)
	return v, Facts{uint32(initials), signed != 0}, OK
}

func (c *Call) prepare(v *Verifier) (*prepared, int) {
	slot := &c.prepared.slots[v.identity.slot]
	if slot.identity != v.identity {
		c.forget(slot)
		pointer, status := c.construct(v.config(), c.module.Xhookseal_verifier_new)
		if status != OK {
			return nil, status
		}
		*slot = prepared{identity: v.identity, pointer: pointer, leastLentBody: int(c.module.Xleast_lent_body(pointer))}
	}
	return slot, OK
}

// use gives the library's pointer, which is null for no verifier, and the size from which it need not see a body.
func (c *Call) use(v *Verifier) (pointer int32, leastLentBody int) {
	if v == nil {
		return 0, neverLent
	}
	ready, status := c.prepare(v)
	if status != OK {
		panic("settings that were accepted once were refused")
	}
	c.host.macs = &ready.macs
	return ready.pointer, ready.leastLentBody
}

func (c *Call) forget(slot *prepared) {
	c.module.Xhookseal_verifier_free(slot.pointer)
	*slot = prepared{}
}

func (c *Call) forgetUnreachable() {
	lost := verifiersLost.Load()
	if lost == c.prepared.lostSeen {
		return
	}
	c.prepared.lostSeen = lost
	for i := range c.prepared.slots {
		if slot := &c.prepared.slots[i]; slot.identity != nil && slot.identity.unreachable.Load() {
			c.forget(slot)
		}
	}
}

func (c *Call) NewSigner(config Config) (_ *Signer, status int) {
	defer c.rescue(&status)
	pointer, status := c.construct(config, c.module.Xhookseal_signer_new)
	if status != OK {
		return nil, status
	}
	c.module.Xhookseal_signer_free(pointer)
	return &Signer{hidden(config)}, OK
}

func (c *Call) construct(config Config, constructor func(config, out, failure int32) int32) (int32, int) {
	settings := c.module.Xhookseal_config_new()
	for _, secret := range config.Secrets {
		c.expect(len(secret))
		c.module.Xhookseal_config_add_secret(settings, put(c, secret), size(secret))
		c.wipe()
	}
	for _, option := range config.Options {
		c.expect(len(option[0]) + len(option[1]))
		c.module.Xhookseal_config_set(settings, put(c, option[0]), size(option[0]), put(c, option[1]), size(option[1]))
		c.wipe()
	}
	status := constructor(settings, c.buffer+numberAt, c.buffer+failureAt)
	c.module.Xhookseal_config_free(settings)
	return c.word(numberAt), int(status)
}
