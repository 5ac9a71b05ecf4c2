//go:build cgo && !hookseal_nocgo

package library

import "runtime"

// A handle owns a pointer into the library, which is freed once the handle is unreachable. Whoever passes the pointer
// to C must keep the handle alive until that call returns.
type handle[Pointer any] struct {
	pointer Pointer
	// The collector runs by how much Go allocates. Without this it would let the library's memory pile up unseen.
	ballast []byte
}

func newHandle[Pointer any](pointer Pointer, config Config, free func(Pointer)) *handle[Pointer] {
	size := 1024 * (1 + len(config.Secrets))
	for _, option := range config.Options {
		size += 16 * len(option[1])
	}
	owner := &handle[Pointer]{pointer, make([]byte, size)}
	runtime.AddCleanup(owner, free, pointer)
	return owner
}

// get gives null for no handle, which the library then refuses.
func (h *handle[Pointer]) get() (pointer Pointer) {
	if h != nil {
		pointer = h.pointer
	}
	return pointer
}
