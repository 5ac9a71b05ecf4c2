//go:build !cgo || hookseal_nocgo

package library

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"hash"
)

// lentBodyAt stands for a body that stays in Go's memory. No instance's memory reaches it, so were the library to read
// the body itself, it would trap and verify nothing.
const lentBodyAt = 0x7fff0000

// maxKeptMACs bounds what a verifier keeps, since handshakes and explaining make keys of their own.
const maxKeptMACs = 8

// A host lends the library Go's HMAC, which uses the processor's SHA instructions, and Go's random bytes.
type host struct {
	memory *[]byte
	body   []byte
	// macs are those of the verifier at work. There are none for a key that is used once.
	macs *[]keyedMAC
}

type keyedMAC struct {
	key [sha256.BlockSize]byte
	hash.Hash
}

func (h *host) Xrandom(address, length int32) {
	rand.Read((*h.memory)[address:][:length])
}

func (h *host) Xhmac(key, parts, count, tag int32) {
	memory := *h.memory
	mac := h.keyed((*[sha256.BlockSize]byte)(memory[key:]))
	for places := memory[parts:][:8*count]; len(places) > 0; places = places[8:] {
		address, length := binary.LittleEndian.Uint32(places), binary.LittleEndian.Uint32(places[4:])
		if address == lentBodyAt {
			mac.Write(h.body[:length])
		} else {
			mac.Write(memory[address:][:length])
		}
	}
	mac.Sum(memory[tag:][:0])
}

func (h *host) keyed(key *[sha256.BlockSize]byte) hash.Hash {
	if h.macs == nil {
		return hmac.New(sha256.New, key[:])
	}
	for i := range *h.macs {
		// Both keys are ours, so the time that this takes tells a sender nothing.
		if known := &(*h.macs)[i]; known.key == *key {
			known.Reset()
			return known.Hash
		}
	}
	mac := hmac.New(sha256.New, key[:])
	if len(*h.macs) < maxKeptMACs {
		*h.macs = append(*h.macs, keyedMAC{*key, mac})
	}
	return mac
}
