package durable

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
)

const copyBuffer = 256 << 10

var buffers = sync.Pool{New: func() any { return new([copyBuffer]byte) }}

// Create writes a new file, which is durable once it and its folder were synced.
// It fails if the name is taken, and leaves nothing behind on an error.
func Create(path string, content io.Reader) error {
	// O_NONBLOCK means nothing to a file, and spares the four calls with which os tries it out.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return err
	}
	buffer, _ := buffers.Get().(*[copyBuffer]byte)
	defer buffers.Put(buffer)
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, content, buffer[:]) // the file's ReadFrom would allocate its own
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // the first error is the one to tell
	}
	return err
}
