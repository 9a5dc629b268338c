package mail

import (
	"image"
	_ "image/gif" // for their sizes
	_ "image/jpeg"
	_ "image/png"
	"io"
	"slices"
	"strings"

	_ "golang.org/x/image/tiff" // likewise

	"rohrpost/internal/doc"
	"rohrpost/internal/mail"
	"rohrpost/internal/media"
	"rohrpost/internal/pages"
)

// technical are the subtypes, without any "x-", of the parts that mail programs add.
var technical = []string{
	"pkcs7-signature", "pgp-signature", "pgp-keys", "pgp-encrypted", "vcard", "applefile",
	"delivery-status", "global-delivery-status", "disposition-notification", "feedback-report", "rfc822-headers", "global-headers",
}

// isTechnical believes the sender only where the content is no document.
func isTechnical(f doc.File, part mail.Part) bool {
	_, subtype, _ := strings.Cut(part.Declared, "/")
	return slices.Contains(technical, strings.TrimPrefix(subtype, "x-")) && !pages.Has(f) && f.Media != media.XML && f.Media != media.ZIP
}

func isImage(f doc.File) bool { return strings.HasPrefix(f.Media, "image/") }

// What tells a logo or a banner from the smallest picture of a receipt that can be read.
const (
	iconSide                    = 200
	receiptWidth, receiptHeight = 240, 400
	tinyFile, smallFile         = 4 << 10, 30 << 10
	largeFile                   = 4 << 20
)

// isDecoration sets aside an icon however it is attached, but a larger picture
// only if it is part of the text. Telephones put their photographs there too.
func isDecoration(picture io.Reader, f doc.File, embedded bool) bool {
	c, _, err := image.DecodeConfig(io.LimitReader(picture, largeFile))
	switch {
	case err != nil: // a faxed page is no larger than a logo
		return embedded && f.Size < smallFile && f.Media != media.TIFF
	case max(c.Width, c.Height) <= iconSide:
		return true
	}
	return embedded && (f.Size < tinyFile && f.Media != media.TIFF || c.Width < receiptWidth || c.Height < receiptHeight)
}
