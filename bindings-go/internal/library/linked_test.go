//go:build cgo && !hookseal_nocgo

package library

import (
	"runtime"
	"testing"
	"time"
)

func TestTheCollectorFreesAHandle(t *testing.T) {
	freed := make(chan int, 1)
	newHandle(7, Config{}, func(pointer int) { freed <- pointer })
	runtime.GC()
	select {
	case <-freed:
	case <-time.After(time.Minute):
		t.Fatal("never freed")
	}
}
