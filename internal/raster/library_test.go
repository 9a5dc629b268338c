package raster_test

import (
	"bytes"
	"image"
	"image/draw"
	"testing"
	"time"

	pt "rohrpost/internal/pages/pagestest"
	"rohrpost/internal/raster"
	"rohrpost/internal/specimen"
)

// BenchmarkGray is the reason for each decoder of this package: how many times
// as fast as the library it turns an A4 scan at 300 dpi into gray pixels.
func BenchmarkGray(b *testing.B) {
	var pdf bytes.Buffer
	invoice, layout := specimen.Random(1, 8)
	if err := layout.PDF(&pdf, invoice); err != nil {
		b.Fatal(err)
	}
	clean := pt.Picture(b, pdf.Bytes(), 300)
	colored := image.NewRGBA(clean.Rect)
	draw.Draw(colored, clean.Rect, specimen.Wear(clean), image.Point{}, draw.Src)
	scan := pt.PNG(b, colored)
	for name, args := range map[string]string{
		"jpeg": "-type TrueColor -quality 75 jpg", "png": bilevel + "png",
		"group4": bilevel + "-compress Group4 tiff", "lzw": bilevel + "-depth 1 -compress LZW tiff",
	} {
		b.Run(name, func(b *testing.B) {
			file := convert(b, scan, args)
			var ours, library time.Duration
			for b.Loop() {
				start := time.Now()
				firstPage(b, file)
				ours += time.Since(start)
				start = time.Now()
				img, _, err := image.Decode(bytes.NewReader(file))
				if err != nil {
					b.Fatal(err)
				}
				raster.ToGray(img)
				library += time.Since(start)
			}
			b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(library.Seconds()/ours.Seconds(), "x-library")
		})
	}
}
