package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	hookseal "github.com/hookseal/hookseal/bindings-go"
)

// processBytes reads a size from Linux, which also sees what the C library allocates.
func processBytes(field string) int {
	line := regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(must(os.ReadFile("/proc/self/status")))
	return 1024 * must(strconv.Atoi(string(line[1])))
}

func extraPeakMemory() int {
	body := bodyOf(100 << 20)
	header, verifier := headerFor(request.Secret, body), verifierOf(request.Secret)
	// Signing goes through the same library, and any copy that it made must not hide one here.
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		log.Fatal(err)
	}
	before := processBytes("VmHWM")
	must(verifier.Verify(header, body))
	return max(0, processBytes("VmHWM")-before)
}

func soak() {
	const rounds, callsPerRound = 50_000, 100
	body := bodyOf(256)
	run := func(rounds int) int {
		for range rounds {
			header, verifier := headerFor(request.Secret, body), verifierOf(request.Secret)
			for range callsPerRound / 2 {
				must(verifier.Verify(header, body))
				if _, err := verifier.Verify(header, body[1:]); !errors.Is(err, hookseal.ErrSignatureMismatch) {
					log.Fatal(err)
				}
			}
			if !hookseal.VerifyWebhook(request.Secret, header, body) || hookseal.VerifyWebhook("", header, body) {
				log.Fatal("wrong answer")
			}
		}
		debug.FreeOSMemory()
		return processBytes("VmRSS")
	}
	before := run(rounds / 10)
	growth := run(rounds) - before
	fmt.Printf("%s: memory grew by %d KiB over %d calls, half of them refusals, and %d new verifiers\n",
		language, growth/1024, rounds*callsPerRound, rounds)
	if growth > 4<<20 {
		log.Fatal("memory is not flat")
	}
	soakVerifierForEachRequest()
}

// The larger the heap, the less often the collector runs, and the more memory that it cannot see would pile up.
func soakVerifierForEachRequest() {
	const requests, heapBytes = 3_000_000, 256 << 20
	heap := bodyOf(heapBytes)
	body := bodyOf(256)
	header, sent := headerFor(request.Secret, body), hookseal.At(time.Now())
	for range requests {
		must(verifierOf(request.Secret).Verify(header, body, sent))
	}
	peak := processBytes("VmHWM")
	fmt.Printf("%s: with a %d MiB heap and a new verifier for each of %d requests, memory peaked at %d MiB\n",
		language, len(heap)>>20, requests, peak>>20)
	runtime.KeepAlive(heap)
	if peak > 3*heapBytes {
		log.Fatal("memory is not bounded")
	}
}
