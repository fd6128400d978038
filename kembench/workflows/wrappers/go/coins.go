// Makes crypto/rand, and the standard library's own use of it, give kembench's coins.
// This file needs no change for another scheme.
package main

/*
#include <string.h>

// A call from C stays on its thread, so each thread can have its own coins.
static __thread const char *coins;
static __thread size_t left;

static void set_coins(const void *first, size_t count) {
	coins = first;
	left = count;
}

static int take_coins(void *out, size_t count) {
	if (count > left) {
		return -1;
	}
	memcpy(out, coins, count);
	set_coins(coins + count, left - count);
	return 0;
}
*/
import "C"

import (
	_ "crypto/rand"
	"io"
	"unsafe"
)

// The hook of testing/cryptotest. The public mlkemtest.Encapsulate768 would parse pk a second time,
// which is work that no user of Go pays for.
//
//go:linkname setTestingReader crypto/internal/rand.SetTestingReader
func setTestingReader(io.Reader)

type coinReader struct{}

func (coinReader) Read(out []byte) (int, error) {
	if len(out) > 0 && C.take_coins(unsafe.Pointer(&out[0]), C.size_t(len(out))) != 0 {
		panic("more random bytes were drawn than were given to useCoins")
	}
	return len(out), nil
}

// useCoins makes these the next random bytes of the calling thread. They must lie in C's memory.
func useCoins(coins []byte) {
	C.set_coins(unsafe.Pointer(unsafe.SliceData(coins)), C.size_t(len(coins)))
}

func init() {
	setTestingReader(coinReader{})
}
