//go:build !cgo || hookseal_nocgo

package library

import (
	"runtime"
	"strings"
	"testing"
	"time"
)

var config = Config{Secrets: []string{"whsec_c2l4dGVlbiBieXRlcyB0d2ljZSBtYWtlIG9uZSBrZXk="}}

func TestATrapIsAnInternalErrorAndTheNextCallWorks(t *testing.T) {
	c := Begin()
	verifier, _, _ := c.NewVerifier(config)
	c.prepared.slots[verifier.identity.slot].pointer = lentBodyAt
	status := c.Receive(verifier, &Request{})
	if status != statusInternal || !strings.Contains(c.Message(), "verified nothing") || c.Answer().Status != 500 {
		t.Fatalf("got %d, %q and %+v", status, c.Message(), c.Answer())
	}
	c.End()

	c = Begin()
	defer c.End()
	if name := c.StatusName(c.Receive(verifier, &Request{})); name != "missing_header" {
		t.Fatal(name)
	}
}

func TestAnInstanceForgetsTheKeysOfAVerifierThatIsGone(t *testing.T) {
	c := Begin()
	defer c.End()
	verifier, _, _ := c.NewVerifier(config)
	slot := &c.prepared.slots[verifier.identity.slot]
	runtime.GC()
	if c.forgetUnreachable(); slot.identity != verifier.identity {
		t.Fatal("forgotten while in use")
	}
	runtime.KeepAlive(verifier)
	for end := time.Now().Add(time.Minute); slot.pointer != 0; c.forgetUnreachable() {
		if runtime.GC(); time.Now().After(end) {
			t.Fatal("never forgotten")
		}
	}
}
