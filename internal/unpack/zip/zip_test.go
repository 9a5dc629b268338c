package zip_test

import (
	stdzip "archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"strings"
	"testing"

	"rohrpost/internal/fault"
	"rohrpost/internal/mapping/readertest"
	"rohrpost/internal/unpack/zip"
)

func TestUnpack(t *testing.T) {
	one := readertest.ZIP(t, "a.txt", "some text")
	// patch changes a byte of the entry in the central directory.
	patch := func(offset int, value byte) string {
		patched := []byte(one)
		patched[strings.Index(one, "PK\x01\x02")+offset] = value
		return string(patched)
	}
	for name, c := range map[string]struct{ archive, want, fails string }{
		"names": {archive: readertest.ZIP(t, "in/", "", "../../up.txt", "1", `x\a.txt`, "2", "y/A.txt", "3", "M\x81ller.txt", "4", "O\u0308l.txt", "5",
			"__MACOSX/._a.txt", "", "y/Thumbs.db", ""), want: "+up.txt +x_a.txt +y_A.txt +Müller.txt +Öl.txt"},
		"Unicode name":   {archive: named(t, "?.txt", "Łódź.txt"), want: "+Łódź.txt"},
		"Office file":    {archive: readertest.ZIP(t, "odd/part.xml", "<a/>", "[Content_Types].xml", "<Types/>")},
		"encrypted":      {archive: patch(8, 1), fails: "a.txt is protected by a password"},
		"unknown method": {archive: patch(10, 14), fails: "other than Deflate"},
		"damaged":        {archive: patch(16, 0), fails: "a.txt is damaged"},
		"understated":    {archive: patch(24, 2), fails: "damaged"},
		"too large":      {archive: patch(27, 0x7f), fails: "limits.file_size"},
		"cut off":        {archive: one[:50], fails: "cut off"},
		"endless list":   {archive: strings.Replace(one, "PK\x05\x06", strings.Repeat(one[strings.Index(one, "PK\x01\x02"):strings.Index(one, "PK\x05\x06")], 700_000)+"PK\x05\x06", 1), fails: "too many files"},
		"empty":          {archive: readertest.ZIP(t), fails: "is empty"},
	} {
		env := readertest.Env(t)
		d := readertest.Deliver(t, env, "a.zip", c.archive)
		err := zip.New(env.Limits).Unpack(t.Context(), d, d.Files[0])
		if c.fails != "" {
			if !strings.Contains(fmt.Sprint(err), c.fails) || fault.ClassOf(err) != fault.ClassPermanent {
				t.Errorf("%s: got %v, want a permanent error with %q", name, err, c.fails)
			}
		} else if got := readertest.Summary(d); err != nil || got != c.want || d.Files[0].Spent != (c.want != "") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	env := readertest.Env(f)
	env.Limits.Unpacked = 1 << 20
	deliver := readertest.Quick(f, env)
	f.Add(readertest.StoredZIP(f, "x/a.txt", "1", `y\A.txt`, "2", "M\x81ller/..", "3"))
	f.Add(named(f, "a?.txt", "aü.txt"))
	f.Fuzz(func(t *testing.T, archive string) {
		d := deliver(t, "a.zip", archive)
		if err := zip.New(env.Limits).Unpack(t.Context(), d, d.Files[0]); err != nil && fault.ClassOf(err) != fault.ClassPermanent {
			t.Errorf("%v would be retried", err)
		}
		for _, file := range d.Files {
			if !filepath.IsLocal(file.Name) || strings.ContainsAny(file.Name, `/\`) {
				t.Errorf("%q is a path", file.Name)
			}
		}
	})
}

// named packs a file that has a Unicode name beside its plain one.
func named(tb testing.TB, plain, unicode string) string {
	tb.Helper()
	extra := binary.LittleEndian.AppendUint32([]byte{0x75, 0x70, byte(5 + len(unicode)), 0, 1}, crc32.ChecksumIEEE([]byte(plain)))
	var packed strings.Builder
	w := stdzip.NewWriter(&packed)
	if _, err := w.CreateHeader(&stdzip.FileHeader{Name: plain, Extra: append(extra, unicode...)}); errors.Join(err, w.Close()) != nil {
		tb.Fatal(err)
	}
	return packed.String()
}
