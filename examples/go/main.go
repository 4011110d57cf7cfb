// Neighbours prints each word with its nearest neighbours, asking from one goroutine a word.
//
//	go run . MODEL WORD...
package main

// #cgo pkg-config: subvec
// #include <stdlib.h>
// #include <subvec.h>
import "C"

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"unsafe"
)

// check lends a call its own sv_error, so it does not matter which thread runs the goroutine.
func check(call func(*C.sv_error) C.sv_status) error {
	failure := C.sv_error{size: C.sizeof_sv_error}
	if call(&failure) != C.SV_OK {
		return errors.New(C.GoString(&failure.message[0]))
	}
	return nil
}

// A Model may be queried by any number of goroutines at once.
type Model struct{ handle *C.sv_model }

// Open reads a model in any format that the library knows.
func Open(path string) (Model, error) {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	var handle *C.sv_model
	err := check(func(e *C.sv_error) C.sv_status { return C.sv_model_open(name, nil, &handle, e) })
	return Model{handle}, err
}

// Close frees the model, once no query is running.
func (m Model) Close() { C.sv_model_destroy(m.handle) }

// Neighbours returns up to k words, nearest first. k must be positive.
func (m Model) Neighbours(word string, k int) ([]string, error) {
	query := C.CString(word)
	defer C.free(unsafe.Pointer(query))
	search := C.sv_search{size: C.sizeof_sv_search, k: C.uint32_t(k)}
	matches := make([]C.sv_match, k)
	err := check(func(e *C.sv_error) C.sv_status {
		return C.sv_model_neighbours(m.handle, query, C.size_t(len(word)), &search, &matches[0], C.size_t(k), e)
	})
	if err != nil {
		return nil, err
	}
	var words []string
	for _, match := range matches {
		var text *C.char
		var length C.size_t
		if C.sv_vocab_word(C.sv_model_vocab(m.handle), match.id, &text, &length, nil) == C.SV_OK {
			words = append(words, C.GoStringN(text, C.int(length)))
		}
	}
	return words, nil
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: neighbours MODEL WORD...")
	}
	model, err := Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	words := os.Args[2:]
	lines := make([]string, len(words))
	var running sync.WaitGroup
	for i, word := range words {
		running.Add(1)
		go func(line *string, word string) {
			defer running.Done()
			if nearest, err := model.Neighbours(word, 5); err != nil {
				*line = fmt.Sprint(word, ": ", err)
			} else {
				*line = fmt.Sprint(word, ": ", strings.Join(nearest, " "))
			}
		}(&lines[i], word)
	}
	running.Wait()
	fmt.Println(strings.Join(lines, "\n"))
}
