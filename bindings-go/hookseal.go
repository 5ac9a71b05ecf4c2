// Package hookseal verifies webhook signatures.
//
// A released module is plain Go and needs no cgo. With the build tag hookseal_cgo it links hookseal's C library
// instead, which it finds by the pkg-config name hookseal-static. A checkout of the repository does that by default.
package hookseal

import (
	"strings"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

// Version is the version of the library.
func Version() string {
	call := library.Begin()
	defer call.End()
	return call.Version()
}

// HashBackend names the SHA-256 code in this build, for diagnostics: "crypto/hmac", or "ring" with cgo.
func HashBackend() string {
	call := library.Begin()
	defer call.End()
	return call.HashBackend()
}

// Providers lists the names that [Config.Provider] takes.
func Providers() []string {
	call := library.Begin()
	defer call.End()
	names, _ := call.Providers()
	return strings.Fields(names)
}

// GenerateSecret makes a new shared secret.
func GenerateSecret() (string, error) {
	call := library.Begin()
	defer call.End()
	secret, status := call.GenerateSecret()
	return secret, failure(call, status)
}

// GenerateKeyPair makes a new Ed25519 key pair: one key for a [Signer], and one for a [Verifier].
func GenerateKeyPair() (signingKey, publicKey string, err error) {
	call := library.Begin()
	defer call.End()
	signingKey, publicKey, status := call.GenerateKeyPair()
	return signingKey, publicKey, failure(call, status)
}
