package http

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"sync"

	"rohrpost/internal/dispatch"
)

// stream reads a body, with one file open at a time.
type stream struct {
	ctx      context.Context
	progress func()
	closed   chan struct{}

	mu      sync.Mutex // the transport may still be reading when it closes us
	pieces  []piece
	current io.Reader // nil once it is closed
	file    io.Closer
	left    int64
	err     error
}

func (b body) open(ctx context.Context, progress func()) *stream {
	return &stream{ctx: ctx, progress: progress, closed: make(chan struct{}), pieces: b.pieces, current: io.MultiReader(), left: b.size()}
}

func (s *stream) Read(p []byte) (n int, err error) {
	s.progress()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		return 0, io.ErrClosedPipe
	}
	for n < len(p) && err == nil {
		var more int
		more, err = s.current.Read(p[n:])
		if n += more; errors.Is(err, io.EOF) && len(s.pieces) > 0 {
			err = s.advance()
		}
	}
	if s.left -= int64(n); err != nil && !errors.Is(err, io.EOF) && s.ctx.Err() == nil {
		s.err = err
	}
	return n, err
}

func (s *stream) advance() error {
	next := s.pieces[0]
	s.closeFile()
	s.pieces, s.current = s.pieces[1:], bytes.NewReader(next.text)
	if next.item == nil {
		return nil
	}
	file, err := next.item.Open(s.ctx)
	if err != nil {
		return err
	}
	var content io.Reader = file
	if next.base64 {
		content = &base64Reader{from: file}
	}
	s.current, s.file = io.MultiReader(s.current, content), file
	return nil
}

func (s *stream) closeFile() {
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
}

func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closeFile(); s.current != nil {
		s.current = nil
		close(s.closed)
	}
	return nil
}

// wentWhole waits until the transport is done with the body, and reports whether it took all of it.
func (s *stream) wentWhole() bool {
	select {
	case <-s.closed:
	case <-s.ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.left == 0
}

// failure returns the error, if any, that reading one of our own files met.
func (s *stream) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// forRequest reads a small body at once. Only one in memory does the transport
// send in the same write as the header.
func (s *stream) forRequest() (io.ReadCloser, error) {
	if s.left > dispatch.WriteBuffer {
		return s, nil
	}
	defer s.Close() //nolint:errcheck // it never fails
	whole := make([]byte, s.left)
	_, err := io.ReadFull(s, whole)
	return io.NopCloser(bytes.NewReader(whole)), err
}

type base64Reader struct {
	from    io.Reader
	raw     [3 << 12]byte
	encoded bytes.Buffer
}

func (r *base64Reader) Read(p []byte) (int, error) {
	if r.encoded.Len() == 0 {
		n, err := io.ReadFull(r.from, r.raw[:])
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return 0, err
		}
		r.encoded.Reset()
		r.encoded.Write(base64.StdEncoding.AppendEncode(r.encoded.AvailableBuffer(), r.raw[:n]))
	}
	return r.encoded.Read(p)
}
