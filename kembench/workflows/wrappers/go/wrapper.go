// ML-KEM-768 of crypto/mlkem, behind the functions that scheme.toml names.
//
// kembench passes buffers of the sizes below. ss may overlap ct, so dec writes it last. A function
// returns 0, or the handle of a key, on success.
package main

import "C"

import (
	"crypto/mlkem"
	"runtime/cgo"
	"unsafe"
)

type (
	publicKey = mlkem.EncapsulationKey768
	secretKey = mlkem.DecapsulationKey768
)

const (
	pkBytes = mlkem.EncapsulationKeySize768
	skBytes = mlkem.SeedSize
	ctBytes = mlkem.CiphertextSize768
	ssBytes = mlkem.SharedKeySize
)

//export wrapper_keypair
func wrapper_keypair(pk, sk, coins *byte) C.int {
	key, err := mlkem.NewDecapsulationKey768(unsafe.Slice(coins, 64))
	if err != nil {
		return 1
	}
	copy(unsafe.Slice(pk, pkBytes), key.EncapsulationKey().Bytes())
	copy(unsafe.Slice(sk, skBytes), key.Bytes())
	return 0
}

//export wrapper_parse_pk
func wrapper_parse_pk(pk *byte) uintptr {
	return handle(mlkem.NewEncapsulationKey768(unsafe.Slice(pk, pkBytes)))
}

//export wrapper_enc
func wrapper_enc(ct, ss *byte, key uintptr, coins *byte) C.int {
	useCoins(unsafe.Slice(coins, 32))
	secret, ciphertext := cgo.Handle(key).Value().(*publicKey).Encapsulate()
	useCoins(nil)
	copy(unsafe.Slice(ct, ctBytes), ciphertext)
	copy(unsafe.Slice(ss, ssBytes), secret)
	return 0
}

//export wrapper_parse_sk
func wrapper_parse_sk(sk *byte) uintptr {
	return handle(mlkem.NewDecapsulationKey768(unsafe.Slice(sk, skBytes)))
}

//export wrapper_dec
func wrapper_dec(ss, ct *byte, key uintptr) C.int {
	secret, err := cgo.Handle(key).Value().(*secretKey).Decapsulate(unsafe.Slice(ct, ctBytes))
	if err != nil {
		return 1
	}
	copy(unsafe.Slice(ss, ssBytes), secret)
	return 0
}

//export wrapper_free
func wrapper_free(key uintptr) {
	cgo.Handle(key).Delete()
}

func handle(key any, err error) uintptr {
	if err != nil {
		return 0
	}
	return uintptr(cgo.NewHandle(key))
}

func main() {}
