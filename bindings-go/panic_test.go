//go:build hookseal_test_panic

package hookseal

import (
	"errors"
	"testing"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

func TestPanicIsAnInternalErrorAndTheNextCallWorks(t *testing.T) {
	call := library.Begin()
	defer call.End()
	err := failure(call, call.Panic())
	if !errors.Is(err, ErrInternal) || errors.Is(err, ErrConfig) || errors.Is(err, ErrVerification) {
		t.Fatalf("got %#v", err)
	}
	if _, err := newVerifier(t).Verify(signed(t, event), event); err != nil {
		t.Fatal(err)
	}
}
