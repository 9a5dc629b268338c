package barcode

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/oned"
	"github.com/makiuchi-d/gozxing/qrcode"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"rohrpost/internal/raster"
)

const dpi, side = 200, 900

// scanned lays a code in the middle of a grainy sheet.
func scanned(code image.Image, module, degrees float64, ink uint8) *image.Gray {
	sheet := image.NewGray(image.Rect(0, 0, side, side))
	draw.Draw(sheet, sheet.Rect, image.NewUniform(color.White), image.Point{}, draw.Src)
	sharp := image.NewGray(image.Rectangle{Max: code.Bounds().Size().Mul(3)})
	draw.NearestNeighbor.Scale(sharp, sharp.Rect, raster.ToGray(code), code.Bounds(), draw.Src, nil)
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	sin, cos = sin*module/3, cos*module/3
	x, y := float64(sharp.Rect.Dx())/2, float64(sharp.Rect.Dy())/2
	draw.BiLinear.Transform(sheet, f64.Aff3{cos, -sin, side/2 - cos*x + sin*y, sin, cos, side/2 - sin*x - cos*y}, sharp, sharp.Rect, draw.Src, nil)
	grain := rand.New(rand.NewPCG(1, 2))
	for i, level := range sheet.Pix {
		sheet.Pix[i] = ink + uint8(int(level)*(245-int(ink))/255+grain.IntN(8))
	}
	return sheet
}

func TestCodesAtAnyAngleAndFaint(t *testing.T) {
	for _, c := range []struct {
		writer gozxing.Writer
		format gozxing.BarcodeFormat
		text   string
	}{
		{oned.NewCode39Writer(), gozxing.BarcodeFormat_CODE_39, "PATCHT"},
		{oned.NewCode128Writer(), gozxing.BarcodeFormat_CODE_128, "Order 2027/17"},
		{oned.NewEAN13Writer(), gozxing.BarcodeFormat_EAN_13, "4012345001235"},
		{oned.NewITFWriter(), gozxing.BarcodeFormat_ITF, "0012345678"},
		{qrcode.NewQRCodeWriter(), gozxing.BarcodeFormat_QR_CODE, "BCD\n002\n1\nSCT\n\nMüller GmbH\nDE02120300000000202051\nEUR119.00"},
	} {
		code, err := c.writer.Encode(c.text, c.format, 0, 36, nil)
		if err != nil {
			t.Fatal(err)
		}
		for degrees, ink := range map[float64]uint8{0: 0, 4: 190, 37: 60, 90: 0, 172: 170} {
			sheet := scanned(code, 3.3, degrees, ink)
			found := append(QRCodes(sheet), BarCodes(sheet, dpi)...)
			if len(found) != 1 || found[0].Text != c.text || found[0].Format != c.format.String() || found[0].Box.X0 > side/2 || found[0].Box.Y1 < side/2 {
				t.Errorf("%s at %v° in grey %d: %v", c.format, degrees, ink, found)
			}
		}
	}
}

// FuzzBars draws bars and gaps of the given widths in turn.
func FuzzBars(f *testing.F) {
	for format, writer := range map[gozxing.BarcodeFormat]gozxing.Writer{
		gozxing.BarcodeFormat_CODE_128: oned.NewCode128Writer(), gozxing.BarcodeFormat_CODE_39: oned.NewCode39Writer(),
		gozxing.BarcodeFormat_CODE_93: oned.NewCode93Writer(), gozxing.BarcodeFormat_EAN_8: oned.NewEAN8Writer(), gozxing.BarcodeFormat_ITF: oned.NewITFWriter(),
	} {
		code, err := writer.Encode("40123455", format, 0, 1, nil)
		if err != nil {
			f.Fatal(err)
		}
		widths := []byte{10}
		for x := range code.GetWidth() {
			if code.Get(x, 0) == (len(widths)%2 == 1) {
				widths = append(widths, 0)
			}
			widths[len(widths)-1]++
		}
		if widths = append(widths, 0, 10); len(BarCodes(bars(widths), 80)) != 1 {
			f.Errorf("the seed for %s is not read", format)
		}
		f.Add(widths)
	}
	f.Fuzz(func(_ *testing.T, widths []byte) { BarCodes(bars(widths[:min(len(widths), 200)]), 80) })
}

func bars(widths []byte) *image.Gray {
	const rows = 18
	var row []byte
	for i, width := range widths {
		row = append(row, bytes.Repeat([]byte{byte(i%2 - 1)}, 2*int(width%32))...)
	}
	return &image.Gray{Pix: bytes.Repeat(row, rows), Stride: len(row), Rect: image.Rect(0, 0, len(row), rows)}
}

// FuzzQR flips modules of a code.
func FuzzQR(f *testing.F) {
	const module = 3
	code, err := qrcode.NewQRCodeWriter().Encode("PATCHT", gozxing.BarcodeFormat_QR_CODE, 0, 0, nil)
	if err != nil {
		f.Fatal(err)
	}
	modules := code.GetWidth()
	f.Add([]byte{})
	f.Add([]byte{4, 4, 12, 12, 20, 20})
	f.Fuzz(func(t *testing.T, flips []byte) {
		small, img := raster.ToGray(code), image.NewGray(image.Rect(0, 0, module*modules, module*modules))
		for at := flips; len(at) >= 2; at = at[2:] {
			small.Pix[int(at[0])%modules*modules+int(at[1])%modules] ^= 0xff
		}
		draw.NearestNeighbor.Scale(img, img.Rect, small, small.Rect, draw.Src, nil)
		if found := QRCodes(img); len(flips) == 0 && len(found) != 1 {
			t.Errorf("the sound code gave %v", found)
		}
	})
}
