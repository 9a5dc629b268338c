package durable

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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

// Writable makes sure that dir can be written to, or be made.
func Writable(dir string) error {
	probe, err := os.CreateTemp(dir, ".rohrpost-check-*")
	if errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		return Writable(filepath.Dir(dir))
	}
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", dir, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// WriteNew gives a private file its name only once it is whole and synced. It
// never overwrites.
func WriteNew(path string, write func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s is there already, and was left as it is", path)
	}
	partial, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(partial.Name()) //nolint:errcheck // it is gone if all went well
	if err := errors.Join(write(partial), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := Rename(partial.Name(), path); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}
