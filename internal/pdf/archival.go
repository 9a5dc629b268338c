package pdf

import (
	"bytes"
	"io"
	"slices"

	"rohrpost/internal/pdf/object"
	"rohrpost/internal/pdfwrite"
)

// Archival returns a page's images with their streams as they are, or nil if
// PDF/A does not allow one of them.
func (d *Document) Archival(paint Paint) (images []pdfwrite.Image, err error) {
	err = d.sound(func() {
		images = nil
		for _, i := range paint.Images {
			stream, allowed := d.archivalImage(i.stream)
			kept := pdfwrite.Image{Stream: stream, Fill: i.Fill, Place: i.Place}
			if !allowed || d.isStencil(stream) && len(i.Fill) == 0 {
				images = nil
				return
			}
			kept.Needs = d.file.Excerpt(stream, nil, d.frugal)
			for _, key := range []object.Name{"SMask", "Mask"} {
				ref, _ := stream.Dict[key].(object.Ref)
				if mask, isImage := kept.Needs[ref].(object.Stream); isImage {
					if kept.Needs[ref], allowed = d.archivalImage(mask); !allowed {
						images = nil
						return
					}
				}
			}
			images = append(images, kept)
		}
	})
	return images, err
}

func (d *Document) isStencil(s object.Stream) bool {
	return bool(object.As[object.Bool](d.file, s.Dict["ImageMask"]))
}

var (
	imageKeys = []object.Name{"Subtype", "Width", "Height", "BitsPerComponent", "ColorSpace", "Filter", "DecodeParms", "Decode", "ImageMask", "Mask", "SMask", "Matte"}

	archivalFilters = []object.Name{"FlateDecode", "DCTDecode", "CCITTFaxDecode", "JBIG2Decode", "JPXDecode", "RunLengthDecode", "ASCII85Decode", "ASCIIHexDecode"}
)

// archivalImage keeps what says how an image looks, and drops the rest.
func (d *Document) archivalImage(s object.Stream) (_ object.Stream, allowed bool) {
	data, err := s.Bytes()
	d.file.Fail(err)
	filters := d.file.Filters(s)
	kept := object.Stream{Dict: only(s.Dict, imageKeys), Data: data}
	switch {
	case slices.ContainsFunc(filters, func(f object.Filter) bool { return !slices.Contains(archivalFilters, f.Name) }):
		return kept, false
	case len(filters) > 0 && filters[len(filters)-1].Name == "JPXDecode" && !baselineJPX(data):
		return kept, false
	case s.Dict["ColorSpace"] == nil:
		return kept, true
	}
	return kept, d.archivalColors(s.Dict["ColorSpace"], true)
}

func only(dict object.Dict, keys []object.Name) object.Dict {
	kept := object.Dict{}
	for _, key := range keys {
		if dict[key] != nil {
			kept[key] = dict[key]
		}
	}
	return kept
}

// archivalColors reports whether a colour space may stand beside an sRGB output intent.
func (d *Document) archivalColors(space object.Value, mayIndex bool) bool {
	parts := d.file.List(space)
	if len(parts) == 0 {
		return false
	}
	switch d.file.Name(parts[0]) {
	case "DeviceGray", "DeviceRGB", "CalGray", "CalRGB", "Lab":
		return true
	case "Indexed":
		return mayIndex && len(parts) > 1 && d.archivalColors(parts[1], false)
	case "ICCBased":
		return len(parts) > 1 && d.archivalProfile(object.As[object.Stream](d.file, parts[1]))
	}
	return false
}

func (d *Document) archivalProfile(s object.Stream) bool {
	const newestVersion = 4
	header := make([]byte, 20)
	r, err := d.file.Decode(s.Raw(), d.file.Filters(s))
	if err == nil {
		_, err = io.ReadFull(r, header)
	}
	version, class, colors := header[8], string(header[12:16]), string(header[16:20])
	count := d.file.Int(s.Dict["N"])
	return err == nil && version <= newestVersion && slices.Contains([]string{"prtr", "mntr", "scnr", "spac"}, class) &&
		(colors == "GRAY" && count == 1 || colors == "RGB " && count == 3)
}

// baselineJPX reports whether a JPEG 2000 file names one colour space, sRGB or
// grey, and has one depth for all its channels.
func baselineJPX(data []byte) bool {
	const enumerated, sRGB, grey = 1, 16, 17
	header, _, _ := bytes.Cut(data, []byte("jp2c"))
	_, box, _ := bytes.Cut(header, []byte("colr"))
	return bytes.Count(header, []byte("colr")) == 1 && !bytes.Contains(header, []byte("bpcc")) &&
		len(box) >= 7 && box[0] == enumerated && (box[6] == sRGB || box[6] == grey)
}
