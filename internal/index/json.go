package index

import (
	"context"
	"io"

	"rohrpost/internal/doc"
)

func writeJSON(_ context.Context, w io.Writer, d *doc.Document) error {
	out, err := view(d).JSON()
	if err == nil {
		_, err = w.Write(append(out, '\n'))
	}
	return err
}
