package hookseal

import (
	"hash/maphash"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

// VerifyWebhook reports whether a Standard Webhook is genuine and fresh. A [Verifier] says why not.
func VerifyWebhook(secret string, header http.Header, body []byte) bool {
	return verifyOneLine(secret, header, body, nil)
}

// VerifyWebhookAt is [VerifyWebhook] for a request that arrived at now.
func VerifyWebhookAt(secret string, header http.Header, body []byte, now time.Time) bool {
	return verifyOneLine(secret, header, body, []Option{At(now)})
}

func verifyOneLine(secret string, header http.Header, body []byte, options []Option) bool {
	verifier, initials := recentVerifier(secret), standardInitials()
	call := library.Begin()
	defer call.End()
	request := pack(call.Space(), header, initials, body, options)
	if verifier != nil {
		return call.Verify(verifier.native, &request) == library.OK
	}
	return call.VerifyOnce(secret, &request) == library.OK
}

var standardInitials = sync.OnceValue(func() uint32 {
	secret, _ := GenerateSecret()
	if verifier, err := NewVerifier(Config{Secrets: []string{secret}}); err == nil {
		return verifier.facts.HeaderInitials
	}
	return allInitials
})

type keyedVerifier struct {
	secret   string
	verifier *Verifier
}

// The pointers are weak, so that a secret lasts only until the next collection, as in code that keeps nothing.
var (
	recentSeed = maphash.MakeSeed()
	recent     [256]struct {
		fingerprint atomic.Uint32
		made        atomic.Pointer[weak.Pointer[keyedVerifier]]
	}
)

// recentVerifier is nil for a secret that was not seen lately, since making a verifier pays only if it is used again.
func recentVerifier(secret string) *Verifier {
	hash := maphash.String(recentSeed, secret)
	place, fingerprint := &recent[hash%uint64(len(recent))], uint32(hash>>32)
	// This also keeps one tenant from timing the comparison below against another's secret.
	if place.fingerprint.Load() != fingerprint {
		place.made.Store(nil)
		place.fingerprint.Store(fingerprint)
		return nil
	}
	if made := place.made.Load(); made != nil {
		if keyed := made.Value(); keyed != nil && keyed.secret == secret {
			return keyed.verifier
		}
	}
	own := strings.Clone(secret)
	verifier, _ := NewVerifier(Config{Secrets: []string{own}})
	made := weak.Make(&keyedVerifier{own, verifier})
	place.made.Store(&made)
	return verifier
}
