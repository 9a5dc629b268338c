package masterdata

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"rohrpost/internal/locale"
	"rohrpost/internal/pause"
	"rohrpost/internal/sheet"
)

const (
	// settle is how long a file must have been left alone before it is read.
	settle = time.Second
	// maxWaits bounds how often we wait for that before we do without.
	maxWaits = 3
	// maxStall is how long a file that seems cut off is expected to grow.
	maxStall = 5 * time.Minute
)

var errBusy = errors.New("the file is being written")

type file struct {
	path    string
	options sheet.Options
}

func (f file) String() string { return f.path }

func (file) Close() error { return nil }

func (f file) version() version {
	info, err := os.Stat(f.path)
	if err != nil {
		return version{} // load says what is wrong
	}
	return version{time: info.ModTime().UnixNano(), size: info.Size()}
}

func (f file) load(ctx context.Context) (*Table, version, error) {
	v, err := f.settled(ctx)
	if err != nil {
		return nil, v, err
	}
	table, err := f.read(v)
	if f.version() != v {
		return nil, v, errBusy
	}
	return table, v, err
}

func (f file) settled(ctx context.Context) (version, error) {
	v := f.version()
	for range maxWaits {
		if !pause.For(ctx, min(settle, time.Until(time.Unix(0, v.time).Add(settle)))) { // a share's clock may be ahead
			return v, ctx.Err()
		}
		before := v
		if v = f.version(); v == before {
			return v, nil
		}
	}
	return v, errBusy
}

func (f file) read(v version) (*Table, error) {
	in, err := os.Open(f.path)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the path
	}
	defer in.Close()
	table := &Table{Name: filepath.Base(f.path), head: &sheet.Head{Headings: f.options.Want}}
	for row, err := range sheet.Rows(io.NewSectionReader(in, 0, v.size), f.options) {
		if err != nil {
			return nil, err
		}
		missing := max(0, len(row.Head.Headings)-len(row.Cells))
		table.head, table.Rows = row.Head, append(table.Rows, append(row.Cells, make([]locale.Datum, missing)...))
	}
	end := make([]byte, min(2, v.size)) // two bytes, for UTF-16
	_, err = in.ReadAt(end, v.size-int64(len(end)))
	table.open, table.recent = !bytes.ContainsAny(end, "\r\n"), time.Since(time.Unix(0, v.time)) < maxStall
	return table, err
}
