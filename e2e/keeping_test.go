package e2e

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	_ "modernc.org/sqlite" // to tamper with the database

	"rohrpost/internal/testserver"
)

const notes = `
listen: 127.0.0.1:0
catalogs: {note: {fields: {number: integer}}}
scenarios:
  notes:
    sources: [{folder: {path: in, settle: 0s}}]
    catalog: note
    read: [{json: {fields: {number: $.no}}}]
    steps: [{verify: {always: true}, when: number == 1}]
    export: [{name: erp, folder: {path: erp, index: json}}]
`

// withNotes has the documents 0 and 2 done, and 1 waiting for a person.
func withNotes(t *testing.T, settings string, env ...string) site {
	s := newSite(t, settings+notes, env...)
	for n := range 3 {
		s.write(fmt.Sprintf("in/%d.json", n), numbered(n))
	}
	s.run("run")
	return s
}

func (s site) onlyBlob() string {
	blobs, err := filepath.Glob(s.path("data/files-*/*/*"))
	if s.check(err); len(blobs) != 1 {
		s.t.Fatalf("the blobs are %v", blobs)
	}
	return blobs[0]
}

func TestAuditFindsTampering(t *testing.T) {
	t.Parallel()
	for statement, finding := range map[string]string{
		"UPDATE history SET actor = 'someone' WHERE seq = 3":                                     "history entry 3 was changed",
		"DELETE FROM history WHERE seq = 3":                                                      "history entry 3 is missing",
		"DELETE FROM history WHERE seq = (SELECT max(seq) FROM history)":                         "is missing",
		"DELETE FROM documents WHERE input = '0.json'":                                           "it is missing",
		`UPDATE documents SET body = json_set(body, '$.progress.purged', json('true'))`:          "the history has no record",
		`UPDATE documents SET body = json_set(body, '$.document.files[0].sha256', hex(version))`: "no longer among its files",
	} {
		s := withNotes(t, "")
		db, err := sql.Open("sqlite", s.path("data/rohrpost.db"))
		s.check(err)
		_, err = db.Exec(statement)
		s.check(err)
		s.check(db.Close())
		s.fails([]string{"audit", "verify"}, finding)
	}

	s := withNotes(t, "")
	_, head, _ := strings.Cut(strings.TrimSpace(s.run("audit", "verify")), "Head: ")
	s.run("documents", "release", "--state", "verification")
	s.run("audit", "verify", "--head", head)
	withNotes(t, "").fails([]string{"audit", "verify", "--head", head}, "written anew")

	packed, err := os.ReadFile(s.onlyBlob())
	s.check(err)
	s.check(os.WriteFile(s.onlyBlob(), bytes.Replace(packed, []byte(`"no": 2`), []byte(`"no": 7`), 1), 0o644))
	s.fails([]string{"audit", "verify"}, "the original 2.json was changed", "problems found: 1")
	s.fails([]string{"audit", "export", "audit.zip"}, "the original 2.json was changed")
}

func TestAnAuditExportHasOriginalsChangesAndReceipts(t *testing.T) {
	t.Parallel()
	s := withNotes(t, "")
	id := strings.Split(s.run("documents", "list", "--json", "--state", "verification"), `"`)[3]
	s.run("documents", "correct", id, "number=11")
	s.run("documents", "release", id)
	s.run("run")
	s.run("audit", "export", "audit.zip")

	exported, err := zip.OpenReader(s.path("audit.zip"))
	s.check(err)
	defer exported.Close() //nolint:errcheck // it was only read
	for name, want := range map[string]string{
		id + "/originals/1.json": numbered(1), id + "/document.json": `"receipt.path": "1.json"`, "history.jsonl": `"new":"11","old":"1"`,
	} {
		if content, err := fs.ReadFile(exported, name); err != nil || !strings.Contains(string(content), want) {
			t.Errorf("%s lacks %s: %v\n%s", name, want, err, content)
		}
	}
}

func TestAnAuditExportHasASharedOriginalOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, `
catalogs: {note: {fields: {number: integer}}}
scenarios:
  notes:
    sources: [{folder: {path: in, settle: 0s}}]
    catalog: note
    read: [{csv: {split: true, fields: {number: no}}}]
`)
	s.write("in/notes.csv", "no\n1\n2\n3\n")
	s.run("run")
	s.run("audit", "export", "audit.zip")

	exported, err := zip.OpenReader(s.path("audit.zip"))
	s.check(err)
	defer exported.Close() //nolint:errcheck // it was only read
	originals, _ := fs.Glob(exported, "*/originals/*")
	documents, _ := fs.Glob(exported, "*/document.json")
	if len(originals) != 1 || len(documents) < 3 {
		t.Fatalf("the export has %v and %v", originals, documents)
	}
	for _, name := range documents {
		if described, err := fs.ReadFile(exported, name); err != nil || !bytes.Contains(described, []byte(originals[0])) {
			t.Errorf("%s does not name its original: %v\n%s", name, err, described)
		}
	}
}

// wantRestored wants what [withNotes] left, and that work can go on from there.
func (s site) wantRestored() {
	s.t.Helper()
	s.run("audit", "verify")
	s.run("documents", "release", "--state", "verification")
	s.run("exports", "resume")
	s.run("run")
	exported, err := os.ReadFile(s.path("erp/1.json"))
	if states := s.status().States; err != nil || string(exported) != numbered(1) || states["done"] != 3 || len(s.names("erp")) != 2 {
		s.t.Errorf("the documents are %v, and %v were exported: %v", states, s.names("erp"), err)
	}
}

func TestABackupMovesAnInstallationBetweenDatabases(t *testing.T) {
	t.Parallel()
	small := withNotes(t, "")
	small.run("backup", "small.zip")

	large := newSite(t, "database: "+testserver.Postgres(t)+notes)
	large.run("restore", small.path("small.zip"))
	large.run("backup", "large.zip")
	large.wantRestored()

	again := newSite(t, notes)
	again.run("restore", large.path("large.zip"))
	again.wantRestored()
}

func TestFilesCanLiveInABucket(t *testing.T) {
	t.Parallel()
	store, bucket := testserver.SeaweedFS(t)
	settings := func() string {
		return fmt.Sprintf("database: %s\nblobs: {endpoint: 'http://%s', bucket: %s, access_key: %s, secret_key: %s}",
			testserver.Postgres(t), store.Addr, bucket, store.AccessKey, store.SecretKey)
	}
	first := withNotes(t, settings())
	first.run("check")
	first.check(os.RemoveAll(first.path("data")))
	first.run("backup", "backup.zip")
	(&archive{first, "erp", map[int]int{}}).collect()
	first.wantRestored()

	second := newSite(t, settings()+notes)
	second.run("restore", first.path("backup.zip"))
	second.wantRestored()
}

func TestADamagedBackupIsRefusedBeforeAnythingIsRestored(t *testing.T) {
	t.Parallel()
	s := withNotes(t, "")
	s.run("backup", "backup.zip")
	whole, err := zip.OpenReader(s.path("backup.zip"))
	s.check(err)
	defer whole.Close() //nolint:errcheck // it was only read

	// The ZIP file itself stays sound, so only our own hashes can tell.
	var repacked bytes.Buffer
	packer := zip.NewWriter(&repacked)
	for _, file := range whole.File {
		content, err := fs.ReadFile(whole, file.Name)
		s.check(err)
		entry, err := packer.Create(file.Name)
		s.check(err)
		_, err = entry.Write(bytes.Replace(content, []byte(`"no": 2`), []byte(`"no": 7`), 1))
		s.check(err)
	}
	s.check(packer.Close())

	fresh := newSite(t, notes)
	fresh.write("changed.zip", repacked.String())
	fresh.write("cut.zip", repacked.String()[:repacked.Len()/2])
	fresh.fails([]string{"restore", "changed.zip"}, "does not have the hash")
	fresh.fails([]string{"restore", "cut.zip"}, "not a whole backup")
	if slices.Contains(fresh.names("."), "data") {
		t.Error("a data folder was made")
	}
}

func TestAlertsAreSentOnce(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var kinds []string
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var alert struct{ Kind string }
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &alert) // an empty kind fails the test
		mu.Lock()
		defer mu.Unlock()
		kinds = append(kinds, alert.Kind)
	}))
	defer hook.Close()
	smtp := (&testserver.SMTP{}).Start(t)
	s := newSite(t, fmt.Sprintf(`
alerts:
  webhook: %s
  mail: {server: '%s', security: none, from: rohrpost@example.org, to: it@example.org}
  after: 0s
  disk: 1000TB
scenarios:
  gone: {sources: [{folder: {path: gone}}]}
  notes:
    sources: [{folder: {path: in, settle: 0s}}]
    export: [{http: {url: 'http://%s'}, when: 'input == "good.txt"'}]
`, hook.URL, smtp.Addr, testserver.Unused(t)))
	s.write("in/good.txt", "for a target that is down")
	s.write("in/bad.txt", "for no target")
	s.fails([]string{"run"}, "1 failed")
	s.fails([]string{"run"}, "gone")
	s.check(os.Mkdir(s.path("gone"), 0o755))
	s.run("run")

	mu.Lock()
	defer mu.Unlock()
	if want := []string{"failed", "disk", "source", "target", "recovered"}; !slices.Equal(kinds, want) || len(smtp.Mails()) != len(want) {
		t.Errorf("the alerts were %v and %d mails, want %v", kinds, len(smtp.Mails()), want)
	}
}
