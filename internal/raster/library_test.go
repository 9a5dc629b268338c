package raster_test

import (
	"bytes"
	"image"
	"image/draw"
	"testing"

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
		"jpeg-gray": "-colorspace Gray -quality 75 jpg", "jpeg-color": "-type TrueColor -quality 75 jpg",
		"png-gray": "-colorspace Gray png", "png-color": "png24", "png-bilevel": bilevel + "png",
		"tiff-group4": bilevel + "-compress Group4 tiff", "tiff-lzw-bilevel": bilevel + "-depth 1 -compress LZW tiff",
		"tiff-lzw-gray": "-colorspace Gray -compress LZW tiff", "tiff-lzw-color": "-type TrueColor -compress LZW tiff",
		"tiff-deflate-gray": "-colorspace Gray -compress Zip tiff", "tiff-plain-color": "-type TrueColor -compress None tiff",
		"tiff-packbits-bilevel": bilevel + "-depth 1 -compress RLE tiff",
	} {
		file := convert(b, scan, args)
		b.Run(name+"/ours", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				firstPage(b, file)
			}
		})
		b.Run(name+"/library", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				img, _, err := image.Decode(bytes.NewReader(file))
				if err != nil {
					b.Fatal(err)
				}
				raster.ToGray(img)
			}
		})
	}
}
