package mail_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"mime/quotedprintable"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"
	"pgregory.net/rapid"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/mail"
	"rohrpost/internal/mail/cms"
	"rohrpost/internal/mail/mailtest"
	"rohrpost/internal/media"
	"rohrpost/internal/spec"
)

var limits = spec.Defaults[doc.Limits]()

func read(raw, mediaType string) (*mail.Message, error) {
	return mail.Read(io.NewSectionReader(strings.NewReader(raw), 0, int64(len(raw))), mediaType, limits)
}

// summary spells a mail as its text, and +name=content for each part.
func summary(raw string) string {
	m, err := read(raw, media.Mail)
	if err != nil {
		return err.Error()
	}
	out := bytes.NewBufferString(m.Text())
	for _, part := range m.Parts {
		out.WriteString("+" + part.Name + "=")
		if err := part.Write(out); errors.Is(err, mail.ErrDamaged) {
			out.WriteString(" (damaged)")
		} else if err != nil {
			return err.Error()
		}
	}
	if m.Stray {
		return "stray"
	}
	return out.String()
}

func TestSubjects(t *testing.T) {
	for raw, want := range map[string]string{
		"=?utf-8?B?TcM=?=\r\n =?UTF-8?B?pHJ6?=":        "März",
		"=?iso-8859-15?Q?5_=A4?= und =?utf-8*de?q?a?=": "5 € und a",
		"=?NONE?B?VEVTVA?=":                            "TEST",
		"=?utf-8?Q?Warum? Darum??=":                    "Warum? Darum?",
		"=?cp932?B?k/qWew==?=":                         "日本",
		"M\xe4rz":                                      "M\uFFFDrz",
		"März\r\n\tApril":                              "März April",
		"=?utf-8?q?a=0D=0ABcc:_x?=":                    "a  Bcc: x",
		"first\r\nlost its indent\r\nTo: a@b":          "first lost its indent",
		"=?broken":                                     "=?broken",
	} {
		if got := mail.ReadHeader([]byte("Subject: " + raw + "\r\n\r\n")).Subject; got != want {
			t.Errorf("%q gave %q, want %q", raw, got, want)
		}
	}
}

func TestTheSendersAddressIsNeverTakenFromItsName(t *testing.T) {
	for _, from := range []string{
		"a@b.example", "a@b.example (Boss <boss@firm.example>)", `"<boss@firm.example>" <a@b.example>`,
		"=?utf-8?q?=3Cboss@firm.example=3E?= <a@b.example>", `Pete(A \) chap) <a(his account)@b . example>`, "Group: a@b.example, c@d.example;",
	} {
		if h := mail.ReadHeader([]byte("From : " + from)); h.Address != "a@b.example" || !strings.Contains(h.From, h.Address) {
			t.Errorf("%q gave %q and %q", from, h.Address, h.From)
		}
	}
}

func TestFileNames(t *testing.T) {
	for _, header := range []string{
		`Content-Type: application/pdf; name="März 1.pdf"`,
		"Content-Type: application/pdf; name=März 1.pdf",
		"Content-Type: application/pdf;\r\nname==?utf-8?Q?M=C3=A4rz_1.pdf?=",
		`Content-Type: application/pdf name="März 1.pdf"; name="other"`,
		"Content-Disposition: attachment; filename=plain.pdf; FILENAME*=iso-8859-1'de'M%E4rz%201.pdf",
		"Content-Disposition: inline; filename*1*=%A4rz; filename*0*=utf-8''M%C3;\r\n filename*2=\" 1.pdf\"",
		`Content-Disposition: attachment; filename*0="=?utf-8?B?TcOkcnog"; filename*1="MS5wZGY=?="`,
		`Content-Disposition: filename="März 1.pdf`,
	} {
		if got := summary(mailtest.Mail("s", mailtest.Part(header, "x"))); got != "+März 1.pdf=x" {
			t.Errorf("%q gave %q", header, got)
		}
	}
}

func TestBodiesAndParts(t *testing.T) {
	const mixed, file = "Content-Type: multipart/mixed; boundary=b\n\n", "Content-Type: a/b; name=f\n"
	const base64 = file + "Content-Transfer-Encoding: BASE64\n\n"
	for name, c := range map[string][2]string{
		"mailbox line and mark":        {"\ufeffFrom a@b Mon Jan  4\nSubject: s\n\ntext", "text"},
		"carriage returns alone":       {strings.ReplaceAll(mixed+"--b\n"+base64+"YQ==\n--b--", "\n", "\r"), "+f=a"},
		"UTF-16":                       {"\xff\xfe" + mailtest.Wide("Subject: s"), "the mail was saved as UTF-16 text; save it from the mail program as an .eml file"},
		"no empty line":                {"Subject: s\ntext", "text"},
		"declared charset":             {"Content-Type: text/plain; charset=koi8-r\n\n\xde\xc5\xcb", "чек"},
		"wrong charset":                {"Content-Type: text/plain; charset=us-ascii\n\nMärz", "März"},
		"similar boundaries":           {mixed + "--b\n" + file + "\n--bb\n--b--x\n--b-- \n", "+f=--bb\n--b--x"},
		"no boundary named":            {"Content-Type: multipart/mixed\n\n--x\n" + file + "\n1\n--x--", "+f=1"},
		"no boundary used":             {mixed + "text", "text"},
		"boundary used twice":          {mixed + "--b\n" + mixed + "--b\n\ntext\n--b--\n--b\n" + file + "\n1\n--b--", "text+f=1"},
		"text around a file":           {mixed + "--b\n\none\n--b\n" + file + "\n1\n--b\n\ntwo\n--b--", "one\ntwo+f=1"},
		"PDF declared as text":         {mixed + "--b\nContent-Type: text/plain\n\n%PDF-1.4\n--b--", "+=%PDF-1.4"},
		"base64 with litter":           {base64 + "YW J\nj!ZA", "+f=abcd (damaged)"},
		"base64 in padded lines":       {base64 + "YQ==\nYg==\n", "+f=ab"},
		"base64 with a footer":         {base64 + "YQ==\n-- \nlist footer", "+f=a (damaged)"},
		"base64 short of one":          {base64 + "YWJj\nZA=", "+f=abcd (damaged)"},
		"uuencoded":                    {file + "Content-Transfer-Encoding: x-uuencode\n\nbegin 644 f\n#0V%T\n`\nend\n", "+f=Cat"},
		"uuencoded with no begin":      {file + "Content-Transfer-Encoding: x-uuencode\n\n#0V%T\n`\nend\n", "+f= (damaged)"},
		"prose like its begin":         {"Subject: s\n\nBegin 2027 with us\n", "Begin 2027 with us"},
		"uuencoded with no end":        {"Subject: s\n\ntext\nbegin 644 c.txt\n#0V%T\n", "stray"},
		"boundary not quoted":          {"Content-Type: multipart/mixed; boundary=--=_b\n\n----=_b\n" + file + "\n1\n----=_b--", "+f=1"},
		"boundary indented":            {mixed + "--b\n\ntext\n --b\n" + base64 + "YQ==\n--b--", "stray"},
		"file after the end":           {mixed + "--b\n\ntext\n--b--\n--c\n" + base64 + "YQ==\n--c--", "stray"},
		"header cut in two":            {"Subject: s\n\n" + mixed + "--b\n" + base64 + "YQ==\n--b--", "stray"},
		"BinHex":                       {"Subject: s\n\n(This file must be converted with BinHex 4.0)\n:abc:", "stray"},
		"picture with no type":         {mixed + "--b\n\nGIF89a\x01\x00\x01\x00\n--b--", "+=GIF89a\x01\x00\x01\x00"},
		"bytes with no type":           {mixed + "--b\n\n\x01\x02\x03\n--b--", "+=\x01\x02\x03"},
		"text with a control code":     {"Content-Type: text/plain\n\na\x01b", "a\x01b"},
		"attached text stays as it is": {"Content-Type: text/csv; charset=iso-8859-1; name=f\n\n\xe4\r\n", "+f=\xe4\r\n"},
		"quoted-printable":             {file + "Content-Transfer-Encoding: quoted-printable\n\n=e4=\r\n1=2x=\n", "+f=\xe41=2x"},
		"uuencoded in the text":        {"Subject: s\n\ntext\nbegin 644 c.txt\n#0V%T\n`\nend\n", "text+c.txt=Cat"},
		"HTML": {"Content-Type: text/html\n\n<title>t</title><style>p{}</style><meta charset=koi8-r><script>x()</script>\xde &amp;\n b<br>c" +
			"<table><tr><td><p>Total</p></td><td><div>1,00</div></td><tr><td>d</table><img src=x>", "ч & b\nc\n\nTotal\t1,00\nd"},
	} {
		if got := summary(c[0]); got != c[1] {
			t.Errorf("%s: got %q, want %q", name, got, c[1])
		}
	}
}

func TestWinmailWithTwoFilesUnderOneHeading(t *testing.T) {
	m, err := read(mailtest.Winmail("t", "a.pdf", "one")+mailtest.Attribute(2, 0x6800f, "two"), media.TNEF)
	var all strings.Builder
	if err != nil || len(m.Parts) != 2 || m.Parts[0].Write(&all) != nil || m.Parts[1].Write(&all) != nil || all.String() != "onetwo" {
		t.Errorf("got %q, %v", &all, err)
	}
}

func TestOutlookCodePages(t *testing.T) {
	const internet, locale = "\x03\x00\xde\x3f....", "\x03\x00\xf1\x3f...."
	const utf8, german = internet + "\xe9\xfd\x00\x00....", locale + "\x07\x04\x00\x00...."
	for properties, subject := range map[string]string{"": "M\xe4rz", utf8: "März", utf8 + german: "M\xe4rz"} {
		m, err := read(mailtest.Compound(map[string]string{"__properties_version1.0": strings.Repeat(".", 32) + properties, "__substg1.0_0037001E": subject}), media.Outlook)
		if err != nil || m.Subject != "März" {
			t.Errorf("%q gave %v, %v", properties, m, err)
		}
	}
}

func TestLimits(t *testing.T) {
	deep := mailtest.Text("x")
	for range 50 {
		deep = mailtest.Multipart("mixed", deep)
	}
	many := "Content-Type: multipart/mixed; boundary=b\n\n" + strings.Repeat("--b\n\nx\n", limits.ContainerFiles+1)
	for raw, want := range map[string]string{deep: "limits.container_depth", many: "limits.container_files"} {
		if got := summary(raw); !strings.Contains(got, want) {
			t.Errorf("got %.80q, want %s", got, want)
		}
	}
}

func TestAnyBytesComeOutAsTheyWentIn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		content := bytes.Repeat(rapid.SliceOf(rapid.Byte()).Draw(t, "content"), rapid.SampledFrom([]int{1, 1, 1, 5000}).Draw(t, "times"))
		var quoted strings.Builder
		w := quotedprintable.NewWriter(&quoted)
		w.Binary = true
		_, _ = w.Write(content)
		_ = w.Close()
		const header = "Content-Type: a/b; name=f\r\nContent-Transfer-Encoding: "
		for _, part := range []string{
			mailtest.File("f", content), header + "binary\r\n\r\n" + string(content), header + "quoted-printable\r\n\r\n" + quoted.String(),
			header + "quoted-printable\r\n\r\n" + strings.ReplaceAll(quoted.String(), "=\r\n", ""),
		} {
			if got := summary(mailtest.Mail("s", part)); got != "+f="+string(content) {
				t.Fatalf("%.200q gave %.200q", part, got)
			}
		}
	})
}

func fuzz(f *testing.F, mediaType string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		m, err := read(raw, mediaType)
		if err == nil {
			_ = m.Shown()
			for _, part := range m.Parts {
				err = cmp.Or(err, part.Write(io.Discard))
			}
		}
		if err != nil && fault.ClassOf(err) != fault.ClassPermanent {
			t.Errorf("the error is not permanent: %v", err)
		}
	})
}

func FuzzMIME(f *testing.F) {
	f.Add("From: a (b) <c@d>\nContent-Type: multipart/digest; boundary=b\n\n--b\nContent-Disposition: inline; filename*0*=utf-8''%41\nContent-Transfer-Encoding: quoted-printable\n\n=41=\n--b--")
	fuzz(f, media.Mail, mailtest.Mail("=?iso-8859-1?q?=E4?= =?utf-8?b?YQ==?=", mailtest.HTML("<td>a"), mailtest.File("a", "b"), mailtest.Text("begin 644 c\n#0V%T\nend")))
}

func FuzzOutlook(f *testing.F) {
	fuzz(f, media.Outlook, mailtest.Outlook("x"), mailtest.Compound(map[string]string{
		"__substg1.0_0037001E": "s", "__attach_version1.0_#0/__substg1.0_3701000D/Ole10Native": "....\x02\x00a\x00b\x00\x00\x00\x03\x00\x01\x00\x00\x00\x00\x01\x00\x00\x00x",
	}))
}

func FuzzWinmail(f *testing.F) { fuzz(f, media.TNEF, mailtest.Winmail("text", "a.pdf", "x")) }

// richText returns a winmail.dat that has nothing but a body in RTF.
func richText(compression, rtf string) string {
	value := "........" + compression + "...." + rtf
	property := "\x01\x00\x00\x00\x02\x01\x09\x10\x01\x00\x00\x00" + string(binary.LittleEndian.AppendUint32(nil, uint32(len(value)))) + value
	return "\x78\x9f\x3e\x22\x01\x00" + mailtest.Attribute(1, 0x69003, property)
}

func TestRichText(t *testing.T) {
	for rtf, want := range map[string]string{
		`{\rtf1{\fonttbl{\f0 Arial;}}M\'e4rz\tab 1,00\par \{x\}}`: "März\t1,00\n{x}",
		`{\rtf1\ansicpg1251 \'f7\u8364?1}`:                        "ч€1",
		`{\rtf1\uc0 \u8364 119,00}`:                               "€119,00",
		`{\rtf1\uc2 \u8364\'a2\'e3119,00}`:                        "€119,00",
		`{\rtf1{\uc0 \u8364 1}\u8364?19}`:                         "€1€19",
		`{\rtf1 \u8364\par 119,00}`:                               "€\n119,00",
	} {
		if m, err := read(richText("MELA", rtf), media.TNEF); err != nil || m.Text() != want {
			t.Errorf("%s gave %+v, %v; want %q", rtf, m, err, want)
		}
	}
}

func FuzzRichText(f *testing.F) {
	f.Add(`{\rtf1\ansicpg1252\uc1{\*\x}\'e4\u223?\par}`)
	f.Add("\x01\x00\x0a {\\*\\x}\x00Gr\\'fc\\u")
	f.Fuzz(func(t *testing.T, rtf string) {
		for _, compression := range []string{"MELA", "LZFu"} {
			if m, err := read(richText(compression, rtf), media.TNEF); err != nil || !utf8.ValidString(m.Plain) {
				t.Errorf("got %+v, %v", m, err)
			}
		}
	})
}

func FuzzEnvelope(f *testing.F) {
	f.Add("\x30\x80\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02\xa0\x80\x30\x80\x02\x01\x01\x31\x00\x30\x80\x06\x01x\xa0\x80\x24\x80\x04\x01a\x04\x01b\x00\x00")
	f.Fuzz(func(t *testing.T, raw string) {
		var content bytes.Buffer
		if write, err := cms.Open(strings.NewReader(raw)); err == nil && write(&content) == nil && content.Len() > len(raw) {
			t.Errorf("%d bytes came out of %d", content.Len(), len(raw))
		}
	})
}

// BenchmarkRead shows in B/op why enmime is not used.
func BenchmarkRead(b *testing.B) {
	for _, size := range []int{100 << 10, 20 << 20} {
		raw := mailtest.Mail("s", mailtest.Text("text"), mailtest.File("a.bin", make([]byte, size)))
		run := func(name string, unpack func() error) {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(raw)))
				b.ReportAllocs()
				for b.Loop() {
					if err := unpack(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("ours", func() error {
			m, err := read(raw, media.Mail)
			if err != nil {
				return err
			}
			return m.Parts[0].Write(io.Discard)
		})
		run("enmime", func() error {
			_, err := enmime.ReadEnvelope(strings.NewReader(raw))
			return err
		})
	}
}
