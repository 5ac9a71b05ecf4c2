package hookseal

import (
	"errors"

	"github.com/hookseal/hookseal/bindings-go/internal/library"
)

// Code says why a call failed. It prints as its name, such as signature_mismatch, and is a target for [errors.Is].
type Code int

// The application's mistakes, which match [ErrConfig].
const (
	ErrInvalidSecret Code = 1
	ErrInvalidOption Code = 2
	ErrBodyConsumed  Code = 12
)

// The request's faults, which match [ErrVerification].
const (
	ErrMissingHeader     Code = 3
	ErrMalformedHeader   Code = 4
	ErrTimestampTooOld   Code = 5
	ErrTimestampTooNew   Code = 6
	ErrSignatureMismatch Code = 7
	ErrBodyTooLarge      Code = 8
	ErrInvalidJSON       Code = 9
	ErrUnknownEndpoint   Code = 13
	ErrBodyIncomplete    Code = 14
)

// Failures of neither kind.
const (
	// ErrInternal is a panic that the library caught.
	ErrInternal Code = 10
	// ErrInvalidArgument is an option that is not UTF-8, or a Verifier or Signer that no constructor made.
	ErrInvalidArgument Code = 11
)

// Targets for [errors.Is] that match every code of one kind.
var (
	ErrConfig       = errors.New("hookseal: configuration error")
	ErrVerification = errors.New("hookseal: verification error")
)

func (c Code) String() string {
	call := library.Begin()
	defer call.End()
	return call.StatusName(int(c))
}

func (c Code) kind() int {
	call := library.Begin()
	defer call.End()
	return call.StatusKind(int(c))
}

func (c Code) Error() string {
	return c.String()
}

// Error is a refusal, or a mistake in the set-up.
type Error struct {
	Code Code
	// Message says what to do, and is safe to log.
	Message string
	cause   error
}

// failure is nil for a call that succeeded.
func failure(call *library.Call, status int) error {
	if status == library.OK {
		return nil
	}
	return &Error{Code: Code(status), Message: call.Message()}
}

func (e *Error) Error() string {
	return e.Message
}

// Is matches the error's [Code], its kind, and any other Error with that code.
func (e *Error) Is(target error) bool {
	switch target {
	case ErrConfig:
		return e.Code.kind() == library.KindConfig
	case ErrVerification:
		return e.Code.kind() == library.KindVerification
	}
	other, isError := target.(*Error)
	return target == e.Code || isError && other != nil && other.Code == e.Code
}

// Unwrap gives the JSON parser's own error behind [ErrInvalidJSON].
func (e *Error) Unwrap() error {
	return e.cause
}
