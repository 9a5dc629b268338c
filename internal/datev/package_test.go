package datev_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"rohrpost/internal/datev"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
)

func TestAPackageStaysWithinDATEVsLimits(t *testing.T) {
	booking, _ := datev.Client{}.Prepare(datev.Invoice{}, false)
	for _, images := range [][]datev.Image{make([]datev.Image, 50), {{Size: 400e6}, {Size: 66e6}}} {
		err := booking.WritePackage(io.Discard, datev.Package{Images: images})
		if fault.ClassOf(err) != fault.ClassPermanent || !strings.Contains(err.Error(), "at most 49 files and 465 MB") {
			t.Errorf("%d images: %v", len(images), err)
		}
	}
}

// BenchmarkPackage zips an invoice with a scan, which is compressed already.
func BenchmarkPackage(b *testing.B) {
	booking, _ := datev.Client{}.Prepare(datev.Invoice{}, false)
	for _, size := range []int{20_000, 5_000_000} {
		scan := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(scan)
		b.Run(fmt.Sprint("bytes=", size), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				if err := booking.WritePackage(io.Discard, datev.Package{Images: []datev.Image{{Size: int64(size), Write: doc.Bytes(scan)}}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
