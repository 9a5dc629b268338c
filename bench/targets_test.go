package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/pkg/sftp"
	gomail "github.com/wneessen/go-mail"
	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/errgroup"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	httptarget "rohrpost/internal/export/http"
	mailtarget "rohrpost/internal/export/mail"
	s3target "rohrpost/internal/export/s3"
	sftptarget "rohrpost/internal/export/sftp"
	sqltarget "rohrpost/internal/export/sql"
	"rohrpost/internal/i18n"
	"rohrpost/internal/testserver"
)

// targetSenders is the targets' default concurrency, which the bare libraries get too.
const targetSenders = 4

// bareLetter is one document for a bare library: a file on disk, and its index.
type bareLetter struct {
	name, path string
	index      []byte
}

type bareSend func(ctx context.Context, sender int, letter bareLetter) error

// BenchmarkTargets sends the same files, each with a JSON index, through a target
// and through its client library alone, in turns. x_bare is the target's speed
// over the library's. The memos go nowhere: their cost is the engine's.
func BenchmarkTargets(b *testing.B) {
	for _, target := range []struct {
		name  string
		start func(*testing.B) (component.Exporter, bareSend)
	}{{"http", httpAndBare}, {"sftp", sftpAndBare}, {"s3", s3AndBare}, {"sql", sqlAndBare}, {"mail", mailAndBare}} {
		for _, load := range []struct {
			name        string
			size, count int
		}{{"20KB", 20_000, 200}, {"5MB", 5_000_000, 8}} {
			b.Run(target.name+"/"+load.name, func(b *testing.B) {
				exporter, bare := target.start(b)
				raceTarget(b, exporter, bare, load.size, load.count)
			})
		}
	}
}

func raceTarget(b *testing.B, exporter component.Exporter, bare bareSend, size, count int) {
	const rounds = 5
	content := make([]byte, size)
	rand.Read(content)
	sample, path := componenttest.NewParcel(b, "title", string(content)), filepath.Join(b.TempDir(), "scan.txt")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		b.Fatal(err)
	}
	ours := func() error {
		var all errgroup.Group
		for range count {
			p, d := *sample, *sample.Doc
			p.Key, p.Doc, p.Save, d.ID = rand.Text(), &d, func(context.Context, string) error { return nil }, rand.Text()
			all.Go(func() error { _, err := exporter.Export(b.Context(), &p); return err })
		}
		return all.Wait()
	}
	theirs := func() error {
		var all errgroup.Group
		for sender := range targetSenders {
			all.Go(func() (err error) {
				for i := 0; i < count/targetSenders && err == nil; i++ {
					index, _ := json.Marshal(sample.Doc.View(i18n.English))
					err = bare(b.Context(), sender, bareLetter{rand.Text(), path, index})
				}
				return err
			})
		}
		return all.Wait()
	}
	var took [2]time.Duration
	for round := range rounds + 1 {
		for side, run := range []func() error{ours, theirs} {
			start := time.Now()
			if err := run(); err != nil {
				b.Fatal(err)
			}
			if round > 0 { // the first one connects
				took[side] += time.Since(start)
			}
		}
	}
	b.ReportMetric(float64(took[0])/rounds/float64(count), "ns/op")
	b.ReportMetric(rounds*float64(count)/took[0].Seconds(), "docs/s")
	b.ReportMetric(float64(took[1])/float64(took[0]), "x_bare")
}

// each hands over the file and then the index.
func (l bareLetter) each(send func(name string, content io.Reader, size int64) error) error {
	file, err := os.Open(l.path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return errors.Join(send(l.name+".txt", file, info.Size()), send(l.name+".json", bytes.NewReader(l.index), int64(len(l.index))))
}

func httpAndBare(b *testing.B) (component.Exporter, bareSend) {
	url := webService(b)
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: targetSenders}}
	var bodies [targetSenders]bytes.Buffer
	return componenttest.NewTarget(b, httptarget.Kind, "%s", url), func(_ context.Context, sender int, l bareLetter) error {
		body := &bodies[sender]
		body.Reset()
		form := multipart.NewWriter(body)
		if err := errors.Join(l.each(func(name string, content io.Reader, _ int64) error {
			part, _ := form.CreateFormFile("file", name)
			_, err := io.Copy(part, content)
			return err
		}), form.Close()); err != nil {
			return err
		}
		reply, err := client.Post(url, form.FormDataContentType(), body)
		if err != nil {
			return err
		}
		_, err = io.ReadAll(reply.Body)
		return errors.Join(err, reply.Body.Close())
	}
}

// sftpAndBare lets the library sync each file too, but spares it the staging.
func sftpAndBare(b *testing.B) (component.Exporter, bareSend) {
	server, dir := testserver.OpenSSH(b), b.TempDir()
	pem, readErr := os.ReadFile(server.KeyFile)
	signer, signerErr := ssh.ParsePrivateKey(pem)
	hostKey, _, _, _, hostErr := ssh.ParseAuthorizedKey([]byte(server.HostKey))
	if err := errors.Join(readErr, signerErr, hostErr); err != nil {
		b.Fatal(err)
	}
	conn, err := ssh.Dial("tcp", server.Addr, &ssh.ClientConfig{User: server.User, Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)}, HostKeyCallback: ssh.FixedHostKey(hostKey)})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = conn.Close() })
	client, err := sftp.NewClient(conn, sftp.UseConcurrentWrites(true))
	if err != nil {
		b.Fatal(err)
	}
	exporter := componenttest.NewTarget(b, sftptarget.Kind, `{server: %q, user: %q, key: %q, host_key: %q, path: %q, name: "{{ id }}", index: json}`,
		server.Addr, server.User, server.KeyFile, server.HostKey, b.TempDir())
	return exporter, func(_ context.Context, _ int, l bareLetter) error {
		return l.each(func(name string, content io.Reader, _ int64) error {
			file, err := client.Create(dir + "/" + name)
			if err != nil {
				return err
			}
			_, err = file.ReadFrom(content)
			return errors.Join(err, file.Sync(), file.Close())
		})
	}
}

func s3AndBare(b *testing.B) (component.Exporter, bareSend) {
	server, bucket := testserver.SeaweedFS(b)
	exporter := componenttest.NewTarget(b, s3target.Kind, `{endpoint: "http://%s", bucket: %s, access_key: %s, secret_key: %s, name: "{{ id }}", index: json}`,
		server.Addr, bucket, server.AccessKey, server.SecretKey)
	return exporter, func(ctx context.Context, _ int, l bareLetter) error {
		return l.each(func(name string, content io.Reader, size int64) error {
			_, err := server.Client.PutObject(ctx, bucket, name, content, size, minio.PutObjectOptions{})
			return err
		})
	}
}

func sqlAndBare(b *testing.B) (component.Exporter, bareSend) {
	url, db := lettersDatabase(b)
	db.SetMaxIdleConns(targetSenders)
	exporter := componenttest.NewTarget(b, sqltarget.Kind,
		`{url: %q, table: letters, columns: {title: title}, rows: {lines: {table: lines, columns: {item: item}}}, files: {table: files, index: json}}`, url)
	return exporter, func(ctx context.Context, _ int, l bareLetter) error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		_, headerErr := tx.ExecContext(ctx, "INSERT INTO letters VALUES ($1, $2)", l.name, "title")
		_, lineErr := tx.ExecContext(ctx, "INSERT INTO lines VALUES ($1, $2)", l.name, "title")
		return errors.Join(headerErr, lineErr, l.each(func(name string, content io.Reader, size int64) error {
			data := make([]byte, size)
			_, readErr := io.ReadFull(content, data)
			_, err := tx.ExecContext(ctx, "INSERT INTO files VALUES ($1, $2, $3)", l.name, name, data)
			return errors.Join(readErr, err)
		}), tx.Commit())
	}
}

func mailAndBare(b *testing.B) (component.Exporter, bareSend) {
	server := (&testserver.SMTP{Forget: true}).Start(b)
	host, service, _ := net.SplitHostPort(server.Addr)
	port, _ := strconv.Atoi(service)
	var clients [targetSenders]*gomail.Client
	for i := range clients {
		client, err := gomail.NewClient(host, gomail.WithPort(port), gomail.WithTLSPolicy(gomail.NoTLS), gomail.WithoutNoop(), gomail.WithTimeout(time.Minute))
		if err == nil {
			err = client.DialWithContext(b.Context())
		}
		if clients[i] = client; err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = client.Close() })
	}
	exporter := componenttest.NewTarget(b, mailtarget.Kind, `{server: %q, security: none, from: a@example.org, to: b@example.org, index: json}`, server.Addr)
	return exporter, func(_ context.Context, sender int, l bareLetter) error {
		message := gomail.NewMsg()
		message.Subject(l.name)
		message.SetBodyString(gomail.TypeTextPlain, "")
		message.AttachFile(l.path)
		message.AttachReadSeeker(l.name+".json", bytes.NewReader(l.index))
		return errors.Join(message.From("a@example.org"), message.To("b@example.org"), clients[sender].Send(message))
	}
}
