// Package translated is hookseal's C library, built for WebAssembly and translated to Go.
//
// Its code is generated and is not in the repository. A released module has it, and `make go-core` writes it.
package translated
