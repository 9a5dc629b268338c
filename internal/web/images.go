package web

import (
	"bytes"
	"slices"
	"strconv"

	"rohrpost/internal/doc"
	"rohrpost/internal/media"
	"rohrpost/internal/pages"
	"rohrpost/internal/store"
	"rohrpost/internal/web/view"
)

func (s *Site) viewer(v *visit) view.Viewer {
	return view.Viewer{Reader: v.Reader, Pool: s.pool, Limits: s.engine.Plan().Limits}
}

// resolutions are the dots per inch for each size that a page is shown in.
var resolutions = map[string]int{"small": 40, "": 150, "large": 260}

// image draws a page. The browser only ever gets our own JPEG, never the file.
func (s *Site) image(v *visit) error {
	r, err := s.document(v)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(r.Files, func(f doc.File) bool { return f.SHA256 == v.r.PathValue("sha256") && pages.Has(f) })
	number, _ := strconv.Atoi(v.r.PathValue("number"))
	dpi := resolutions[v.Given("size")]
	if i < 0 || number < 1 || dpi == 0 || r.Purged {
		return store.ErrNotFound
	}
	r.Priority = doc.Urgent // a person is waiting
	var jpeg bytes.Buffer
	page := doc.Page{File: r.Files[i].Name, Number: number, Turn: int(v.number("turn") & 3)}
	if err := s.pool.For(r.Document, s.engine.Plan().Limits).Render(v.ctx, &jpeg, page, pages.Rendering{Media: media.JPEG, DPI: dpi}); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", media.JPEG)
	v.w.Header().Set("Cache-Control", "private, max-age=900")
	_, _ = jpeg.WriteTo(v.w) // a visitor who has left needs no answer
	return nil
}

// words answers with the boxes of a page's words, for pointing at them.
func (s *Site) words(v *visit) error {
	r, err := s.document(v)
	if err != nil {
		return err
	}
	number, _ := strconv.Atoi(v.r.PathValue("page"))
	if number < 1 || number > len(r.Pages) {
		return store.ErrNotFound
	}
	boxes := []doc.Box{}
	for _, line := range r.Pages[number-1].Lines {
		for _, word := range line.Words {
			boxes = append(boxes, word.Box)
		}
	}
	return v.sendJSON(boxes)
}
