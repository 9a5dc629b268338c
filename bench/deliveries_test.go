package bench

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"

	"rohrpost/internal/testserver"
)

// BenchmarkDeliveries takes documents from a hot folder to each target through
// `rohrpost run`, with all of the engine's commits. The servers share the machine.
func BenchmarkDeliveries(b *testing.B) {
	for _, target := range []struct {
		name  string
		start func(*testing.B) (settings string)
	}{{"http", httpTarget}, {"sftp", sftpTarget}, {"s3", s3Target}, {"sql", sqlTarget}, {"mail", mailTarget}} {
		for _, load := range []struct {
			name                   string
			documents, files, size int
		}{
			{"200", 200, 1, 20_000}, {"5000", 5000, 1, 20_000},
			{"100_files", 4, 100, 2_000}, {"1000_files", 4, 1000, 2_000}, {"100MB", 4, 1, 100_000_000},
		} {
			b.Run(target.name+"/"+load.name, func(b *testing.B) {
				for b.Loop() {
					s := newSite(b, "scenarios: {all: {sources: [folder: {path: in, settle: 0s}], export: [{name: target, "+target.name+": {"+target.start(b)+"}}]}}")
					s.fillWithDocuments(load.documents, load.files, load.size)
					cmd := s.command("run")
					took, peak := s.timed(cmd)
					if states := s.states(); states["done"] != load.documents {
						b.Fatalf("the documents are %v", states)
					}
					files := float64(load.documents * load.files)
					b.ReportMetric(files/took.Seconds(), "files/s")
					b.ReportMetric(milliseconds(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())/files, "CPU-ms/file")
					b.ReportMetric(peak, "peak-MB")
				}
			})
		}
	}
}

// fillWithDocuments puts noise into the hot folder, in a ZIP file where a document has several files.
func (s site) fillWithDocuments(documents, files, size int) {
	noise, content := rand.NewChaCha8([32]byte{}), make([]byte, size)
	for i := range documents {
		if _, _ = noise.Read(content); files == 1 {
			s.write(fmt.Sprintf("in/%06d.bin", i), content)
			continue
		}
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for n := range files {
			_, _ = noise.Read(content)
			file, err := archive.Create(fmt.Sprint(n, ".bin"))
			s.check(err)
			_, _ = file.Write(content) // Close reports it
		}
		s.check(archive.Close())
		s.write(fmt.Sprintf("in/%06d.zip", i), packed.Bytes())
	}
}

// webService reads each request to its end.
func webService(b *testing.B) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, `{"id": 1}`)
	}))
	b.Cleanup(server.Close)
	return server.URL
}

func httpTarget(b *testing.B) string { return fmt.Sprintf("url: %q", webService(b)) }

func sftpTarget(b *testing.B) string {
	server := testserver.OpenSSH(b)
	return fmt.Sprintf("server: %q, user: %q, key: %q, host_key: %q, path: %q, index: json", server.Addr, server.User, server.KeyFile, server.HostKey, b.TempDir())
}

func s3Target(b *testing.B) string {
	server, bucket := testserver.SeaweedFS(b)
	return fmt.Sprintf(`endpoint: "http://%s", bucket: %s, access_key: %s, secret_key: %s, index: json`, server.Addr, bucket, server.AccessKey, server.SecretKey)
}

func sqlTarget(b *testing.B) string {
	url, _ := lettersDatabase(b)
	return fmt.Sprintf("url: %q, table: letters, columns: {title: input}, files: {table: files, index: json}", url)
}

func lettersDatabase(b *testing.B) (url string, db *sql.DB) {
	url = testserver.Postgres(b)
	db, err := sql.Open("pgx", url)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = db.Close() })
	if _, err := db.Exec(`CREATE TABLE letters (delivery_key text UNIQUE, title text); CREATE TABLE lines (delivery_key text, item text);
		CREATE TABLE files (delivery_key text, name text, content bytea)`); err != nil {
		b.Fatal(err)
	}
	return url, db
}

func mailTarget(b *testing.B) string {
	server := (&testserver.SMTP{Forget: true}).Start(b)
	return fmt.Sprintf("server: %q, security: none, from: a@example.org, to: b@example.org, index: json", server.Addr)
}
