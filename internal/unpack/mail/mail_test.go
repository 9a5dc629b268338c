package mail_test

import (
	"bytes"
	"encoding/json"
	"image"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/tiff"

	"rohrpost/internal/corpus"
	"rohrpost/internal/doc"
	. "rohrpost/internal/mail/mailtest" //nolint:revive // the tables read as mails
	"rohrpost/internal/mapping/readertest"
	"rohrpost/internal/media"
	"rohrpost/internal/pages/pagestest"
	"rohrpost/internal/unpack/mail"
	"rohrpost/internal/unpack/zip"
)

const pdf = "%PDF-1.4\n1 0 obj\n<<>>\nendobj\n\x00\xff\ntrailer\n<<>>\nstartxref\n9\n%%EOF\n"

func unpack(t *testing.T, files ...string) (*doc.Document, map[string]any) {
	t.Helper()
	env := readertest.Env(t)
	d := readertest.Deliver(t, env, files...)
	var index map[string]any
	if err := Unpack(t, d, zip.New(env.Limits), mail.New(env.Limits)); err != nil {
		t.Fatal(err)
	} else if err := json.Unmarshal(pagestest.Content(t, d, "index.json"), &index); err != nil {
		t.Fatal(err)
	}
	return d, index
}

// want compares with the files to be read, -files that were set aside, and !findings.
func want(t *testing.T, d *doc.Document, want string) {
	t.Helper()
	var got []string
	for _, f := range d.Files {
		switch {
		case f.Role == doc.Aside:
			got = append(got, "-"+f.Name)
		case f.Role == doc.Index || f.Spent:
		case f.Media == media.PDF && !d.Blocked() && string(pagestest.Content(t, d, f.Name)) != pdf:
			t.Errorf("%s was changed", f.Name)
		default:
			got = append(got, f.Name)
		}
	}
	for _, f := range d.Findings {
		if f.Level != doc.Info {
			got = append(got, "!"+f.Code+":"+string(f.Level))
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func noise(width, height int) *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	return picture
}

func blankTIFF(t *testing.T, width, height int) []byte {
	var file bytes.Buffer
	if err := tiff.Encode(&file, image.NewGray(image.Rect(0, 0, width, height)), &tiff.Options{Compression: tiff.Deflate}); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestUnpack(t *testing.T) {
	whole, archive := Mail("s", Text("t"), File("a.pdf", pdf)), readertest.ZIP(t, "a.pdf", pdf)
	open := whole[:strings.LastIndex(whole, "\r\n--")]
	for name, c := range map[string][2]string{
		"typed by content":      {Mail("s", File("a.bin", pdf), Part("Content-Type: application/octet-stream", pdf)), "a.bin.pdf attachment.pdf"},
		"no disposition":        {Mail("s", Part(`Content-Type: application/pdf; name="..\..\a.pdf"`, pdf)), "a.pdf"},
		"binary near start":     {Mail("s", "Content-Type: application/pdf\r\n\r\n"+pdf), "attachment.pdf"},
		"the same name":         {Mail("s", File("a.pdf", pdf), File("A.pdf", pdf), File("index.json", "{}")), "a.pdf A-2.pdf index-2.json"},
		"winmail.dat":           {Mail("s", File("winmail.dat", Winmail("t", "Rechnung März.pdf", pdf))), "Rechnung März.pdf"},
		"winmail.dat cut":       {Mail("s", File("winmail.dat", Winmail("t", "a.pdf", pdf)[:120]), File("b.pdf", pdf)), "-winmail.dat b.pdf !mail_unopened:error"},
		"ZIP":                   {Mail("s", File("a.zip", archive)), "a.pdf"},
		"ZIP cut":               {Mail("s", File("a.zip", archive[:50]), File("b.pdf", pdf)), "-a.zip b.pdf !mail_unopened:error"},
		"no last boundary":      {open, "a.pdf !mail_unfinished:warning"},
		"cut off":               {open[:len(open)-30], "a.pdf !mail_unfinished:warning !mail_cut_off:error"},
		"cut off with no parts": {"From: a@b\r\n" + File("a.pdf", pdf[:30]), "a.pdf !mail_cut_off:error"},
		"damaged encoding":      {strings.Replace(whole, "\r\nJVBERi0xLjQKMSAw", "\r\nJVBERi0xLjQKMSw", 1), "a.pdf !mail_damaged:error"},
		"two mails in one file": {whole + "\r\nFrom a@b\r\n" + Mail("s", File("b.pdf", pdf)), "a.pdf !mail_stray_file:error"},
		"undeclared charset":    {Mail("M\xe4rz", File("a.pdf", pdf)), "a.pdf !mail_garbled:warning"},
		"fax within the text": {Mail("s", Part("Content-Disposition: inline; filename=fax.tif", blankTIFF(t, 1728, 2200)),
			Part("Content-Disposition: inline; filename=logo.tif", blankTIFF(t, 300, 80))), "fax.tif -logo.tif"},
		"attached strip with an id": {Mail("s", Part("Content-Disposition: attachment; filename=a.png\r\nContent-ID: <1>", pagestest.PNG(t, noise(900, 300)))), "a.png"},
		"OpenPGP":                   {"From: a@b\r\n" + Multipart("encrypted", Part("Content-Type: application/pgp-encrypted", "Version: 1")), "-attachment.txt !mail_encrypted:error"},
		"logo and photograph": {Mail("s", Multipart("related", HTML(`<img src="cid:1">`),
			Part("Content-Type: image/png; name=logo.png\r\nContent-ID: <1>", pagestest.PNG(t, noise(300, 10))),
			Part("Content-Type: image/jpeg; name=receipt.jpg\r\nContent-ID: <2>", pagestest.JPEG(t, noise(400, 900)))), File("a.pdf", pdf)), "-logo.png receipt.jpg a.pdf"},
	} {
		t.Run(name, func(t *testing.T) {
			d, _ := unpack(t, "m.eml", c[0])
			want(t, d, c[1])
		})
	}
}

func TestTheIndexIsMergedAndKeepsTheInnerSender(t *testing.T) {
	forward := From("=?utf-8?q?J=C3=B6rg?= <clerk@example.com>", "Fwd: R-1", Text("Please book"), Forwarded(Mail("R-1", Text("inner"), File("a.pdf", pdf))))
	d, index := unpack(t, "no extension", forward, "index:index.json", `{"FileName": "x", "Pages": 2}`)
	want(t, d, "a.pdf")
	if !maps.Equal(index, map[string]any{
		"FileName": "x", "Pages": 2.0, "Subject": "Fwd: R-1", "Body": "Please book", "From": "Jörg <clerk@example.com>", "FromAddress": "clerk@example.com",
		"To": "invoices@example.com", "Cc": "", "Date": "2027-01-04T09:30:00+01:00", "MessageId": "<1@supplier.example>", "ForwardedSubject": "R-1",
		"ForwardedFrom": "Supplier <billing@supplier.example>", "ForwardedFromAddress": "billing@supplier.example", "ForwardedDate": "2027-01-04T09:30:00+01:00",
	}) || len(d.Files) != 4 {
		t.Errorf("got %v in %d files", index, len(d.Files))
	}
}

func TestTheIndexNeverMixesTwoAttachedMails(t *testing.T) {
	_, index := unpack(t, "m.eml", Mail("Fwd", Forwarded(From("a@b.example", "", Text("one"))), Forwarded(Mail("R-2", Text("two")))))
	if index["ForwardedFrom"] != "a@b.example" || index["ForwardedSubject"] != "" {
		t.Errorf("got %v", index)
	}
}

func TestOutlook(t *testing.T) {
	d, index := unpack(t, "m.msg", Outlook(pdf))
	want(t, d, "März.pdf inner.pdf !mail_missing_part:error")
	if index["Subject"] != "Счет" || index["From"] != "Clerk <clerk@example.com>" || index["Body"] != "Grüße" || index["ForwardedFrom"] != "billing@supplier.example" ||
		string(pagestest.Content(t, d, "inner.pdf")) != pdf {
		t.Errorf("got %v", index)
	}
}

func TestSMIME(t *testing.T) {
	pagestest.Need(t, "openssl")
	dir := t.TempDir()
	openssl := func(input, args string) string {
		cmd := exec.CommandContext(t.Context(), "openssl", strings.Fields(args)...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return string(out)
	}
	openssl("", "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out certificate")
	const sign = "smime -sign -signer certificate -inkey key "
	body := strings.Repeat("Hello", 2000) // enough to be streamed in pieces
	for args, files := range map[string]string{
		sign: "a.pdf -smime.p7s", sign + "-nodetach": "a.pdf", sign + "-nodetach -stream": "a.pdf",
		"smime -encrypt -aes256 certificate": "!mail_encrypted:error", "cms -encrypt -aes-256-gcm certificate": "!mail_encrypted:error",
	} {
		d, index := unpack(t, "m.eml", "From: a@b\nSubject: s\n"+openssl(Multipart("mixed", Text(body), File("a.pdf", pdf)), args))
		if want(t, d, files); !d.Blocked() && index["Body"] != body {
			t.Errorf("%s: the body is %.40q", args, index["Body"])
		}
	}
	d, _ := unpack(t, "m.eml", Mail("s", File("a.pdf.p7m", openssl(pdf, sign+"-nodetach -binary -outform DER"))))
	want(t, d, "a.pdf")
}

func TestCorpus(t *testing.T) {
	dir := corpus.Dir(t, "mail")
	truth, err := os.ReadFile(filepath.Join(dir, "truth.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(truth) {
		var c struct {
			File   string
			Fields struct {
				Subject, From string
				Attachments   []struct{ Name, SHA256 string }
			}
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		raw, err := os.ReadFile(filepath.Join(dir, c.File))
		if err != nil {
			t.Fatal(err)
		}
		d, index := unpack(t, c.File, string(raw))
		subject, from := index["Subject"].(string), index["From"].(string)
		if c.Fields.Subject != "" && !slices.Equal(strings.Fields(subject), strings.Fields(c.Fields.Subject)) || !strings.Contains(strings.ToLower(from), strings.ToLower(c.Fields.From)) {
			t.Errorf("%s: got %q from %q", c.File, subject, from)
		}
		for _, a := range c.Fields.Attachments {
			if !slices.ContainsFunc(d.Files, func(f doc.File) bool { return f.SHA256 == a.SHA256 }) {
				t.Errorf("%s: %s is missing or changed", c.File, a.Name)
			}
		}
	}
}
