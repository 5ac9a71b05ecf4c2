//go:build cgo && !hookseal_nocgo && hookseal_test_panic

package library

// Only a test build of the library has this export, and a _test.go file cannot use cgo.

/*
#include <hookseal.h>
hookseal_status hookseal_test_panic(hookseal_error *error);
*/
import "C"

func (c *Call) Panic() int {
	return int(C.hookseal_test_panic(&c.failure))
}
