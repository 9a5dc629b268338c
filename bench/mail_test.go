package bench

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"rohrpost/internal/mail/mailtest"
	"rohrpost/internal/testserver"
)

func newMailSite(b *testing.B) (site, *testserver.Mailbox) {
	box := testserver.Dovecot(b)
	return newSite(b, "listen: 127.0.0.1:0\nscenarios: {mail: {sources: [imap: {"+box.Settings()+
		", move_to: Done}], export: [{name: archive, folder: {path: out, files: '*.bin'}}]}}"), box
}

func mailsWithNoise(first, count, size int) (mails []string) {
	noise, content := rand.NewChaCha8([32]byte{}), make([]byte, size)
	for i := range count {
		_, _ = noise.Read(content)
		mails = append(mails, mailtest.Mail(fmt.Sprint(first+i), mailtest.Text("Please find it attached."), mailtest.File("a.bin", content)))
	}
	return mails
}

// BenchmarkMailbox fetches mails with a file attached over TLS, stores, moves and
// unpacks them, and exports the attachments. Dovecot runs on the same machine.
func BenchmarkMailbox(b *testing.B) {
	for _, load := range []struct {
		name        string
		count, size int
	}{{"1000x100KB", 1000, 100_000}, {"500x10KB", 500, 10_000}, {"10000x10KB", 10_000, 10_000}} {
		b.Run(load.name, func(b *testing.B) {
			for b.Loop() {
				s, box := newMailSite(b)
				box.Put("INBOX", time.Now(), mailsWithNoise(0, load.count, load.size)...)
				cmd := s.command("run")
				took, peak := s.timed(cmd)
				s.wantFiles("out", load.count)
				b.ReportMetric(float64(load.count)/took.Seconds(), "mails/s")
				b.ReportMetric(milliseconds(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())/float64(load.count), "CPU-ms/mail")
				b.ReportMetric(peak, "peak-MB")
			}
		})
	}
}

// BenchmarkNewMail measures from a mail's arrival to its export. Dovecot waits
// half a second before it announces one.
func BenchmarkNewMail(b *testing.B) {
	s, box := newMailSite(b)
	s.serve()
	var waits []time.Duration
	for i := range 11 {
		box.Put("INBOX", time.Now(), mailsWithNoise(i, 1, 100_000)...)
		waits = append(waits, s.await(fmt.Sprintf("out/%d.bin", i)))
		time.Sleep(300 * time.Millisecond) // so that the next finds the source idle
	}
	b.ReportMetric(milliseconds(median(waits[1:])), "median-ms")
}

func BenchmarkLargeMail(b *testing.B) {
	for b.Loop() {
		s, box := newMailSite(b)
		box.Put("INBOX", time.Now(), mailsWithNoise(0, 1, 100_000_000)...)
		_, peak := s.timed(s.command("run"))
		s.wantFiles("out", 1)
		b.ReportMetric(peak, "peak-MB")
	}
}
