package api_test

import (
	"bufio"
	"crypto/md5"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"rohrpost/internal/auth"
	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/wire"
)

func (s *server) blobs() (n int) {
	_ = filepath.WalkDir(filepath.Join(s.dir, "files"), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			n++
		}
		return nil
	})
	return n
}

func TestEachFileIsADocumentWithTheFields(t *testing.T) {
	c := start(t).as("robot", auth.Sender)
	const fields = `{"no": "A-17", "sum": 12.50}`
	for _, parts := range [][]string{
		{"fields=" + fields, "priority=high", "file@a.txt=one", "file@b.txt=two", "companion@b.csv=three"},
		{"file@a.txt=one", "file@b.txt=two", "companion@b.csv=three", "fields@f.json=\ufeff" + fields, "priority=HIGH\n", "hold=false"},
	} {
		b := c.send("orders", parts...)
		var got []string
		for _, d := range b.Documents {
			got = append(got, d.Priority, d.Fields[1].Value.String())
			for _, f := range d.Files {
				got = append(got, f.Name, string(f.Role), c.call("GET "+f.URL, "").want(200).body)
			}
		}
		equal(t, "the stage", b.Stage, doc.StageProcessed)
		equal(t, "the batch", strings.Join(got, " "), "high 12.50 a.txt original one index.json index "+fields+
			" high 12.50 b.txt original two b.csv original three index.json index "+fields)
	}
	equal(t, "a list in pages", c.inputs("limit=3&q=a-17"), "b.txt a.txt b.txt a.txt")
}

func TestAFullBatchMayHaveCompanionsAndIsConfirmedAtOnce(t *testing.T) {
	c := start(t).as("robot", auth.Sender)
	b := c.send("plain", slices.Repeat([]string{"file@a.txt=one", "companion@a.csv=two"}, 5)...)
	c.call("POST "+wire.BatchPath(b.ID)+"/fetched", "").want(204)
	documents := slices.DeleteFunc(c.await(b.ID).Documents, func(d wire.Document) bool { return d.Unfetched })
	equal(t, "the number of confirmed documents", len(documents), 5)
}

func TestAKeyStandsForOneBatch(t *testing.T) {
	s := start(t)
	c, parts := s.as("robot", auth.Sender), []string{"file@a.txt=one", "file@b.txt=two", `fields={"no": "1"}`}
	var racers sync.WaitGroup
	answers := make([]answer, 8)
	for i := range answers {
		racers.Go(func() { answers[i] = c.post("orders", "key", parts...) })
	}
	racers.Wait()
	id := decode[wire.Accepted](answers[0]).ID
	for _, a := range answers {
		a.want(201, id)
	}
	c.await(id)
	c.post("orders", "key", parts...).want(201, id, "processed")
	for _, other := range [][]string{parts[:2], parts[1:], {"file@a.txt=uno", parts[1], parts[2]}, append(parts, "file@a.txt=one")} {
		c.post("orders", "key", other...).want(422, "Idempotency-Key", "other files")
	}
	equal(t, "what was stored", c.inputs(""), "b.txt a.txt")
	equal(t, "the number of blobs", s.blobs(), 1)
	if decode[wire.Accepted](s.as("another", auth.Sender).post("orders", "key", parts...).want(201)).ID == id {
		t.Error("two senders share a key")
	}
}

func TestUploadsThatComeTogetherStayApart(t *testing.T) {
	s := start(t)
	var senders sync.WaitGroup
	clients, answers := make([]client, 24), make([]answer, 24)
	content := func(i int) string { return strings.Repeat(fmt.Sprint(i), 1+i*i*300) } // some are too large to share
	for i := range clients {
		clients[i] = s.as(fmt.Sprint(i), auth.Sender)
	}
	for i, c := range clients {
		senders.Go(func() {
			answers[i] = c.post("plain", "key", "file@a.txt="+content(i), []string{"hold=0", "hold=?"}[i%2])
		})
	}
	senders.Wait()
	for i, c := range clients {
		if answers[i].want([]int{201, 400}[i%2]).status == http.StatusCreated {
			file := c.await(decode[wire.Accepted](answers[i]).ID).Documents[0].Files[0]
			equal(t, "whether the file is its sender's", c.call("GET "+file.URL, "").body == content(i), true)
		}
	}
}

func TestFaultyUploadsStoreNothing(t *testing.T) {
	s := start(t)
	c := s.as("robot", auth.Sender)
	const good = "file@a.txt=one"
	c.post("order", "", good).want(404, `did you mean \"orders\"`)
	c.post("plain", "").want(400)
	c.post("plain", "", "hold=true").want(400, "no part named file")
	c.post("plain", "", "file=one").want(400, "file=@")
	c.post("plain", "", good, "files@b.txt=two").want(400, `did you mean \"file\"`)
	c.post("plain", "", "companion@b.txt=two", good).want(400, "must follow")
	c.post("plain", "", good, "fields={").want(400, "JSON object", "at byte 1")
	c.post("plain", "", good, "fields=[1]").want(400, "JSON object")
	c.post("plain", "", good, "fields=null").want(400, "JSON object")
	c.post("plain", "", good, "fields={}", "fields={}").want(400, "twice")
	c.post("plain", "", good, "priority=asap").want(400, "urgent")
	c.post("plain", "", good, "hold=perhaps").want(400, "hold")
	c.post("plain", "", good, "hold="+strings.Repeat(" ", 5000)).want(413, "hold")
	c.post("plain", "", good, good, good, good, good, good).want(413, "limits.batch_documents")
	c.post("plain", "", append([]string{good}, slices.Repeat([]string{"companion@b.txt=two"}, 6)...)...).want(413, "companions")
	c.post("plain", "", good, "file@b.txt="+strings.Repeat("x", 1_100_000)).want(413, "b.txt", "limits.file_size")
	const upload = "POST /api/v1/scenarios/plain/batches"
	c.call(upload, "{}", "Content-Type", "application/json").want(415)
	c.call(upload+"?hold=true", form(good), "Content-Type", formType).want(422, "query.hold")
	whole := form(good, "file@b.txt=two")
	for end := range len(whole) - len("\r\n") {
		c.call(upload, whole[:end], "Content-Type", formType).want(400)
	}
	c.call("GET /api/v1/nothing", "").want(404)
	c.call("DELETE /api/v1/documents", "").want(405)
	c.call("GET /api/v1/documents?limit=0", "").want(422)
	c.call("GET /api/v1/batches/%00%ff?wait=soon", "").want(400, "wait")
	c.call("GET /api/v1/batches/%00%ff", "").want(404)
	equal(t, "what was stored", c.inputs(""), "")
	equal(t, "the number of blobs", s.blobs(), 0)
}

func TestSlowAndOversizedRequestsAreCutOff(t *testing.T) {
	s := start(t, "stall: 1s")
	head := "POST /api/v1/scenarios/plain/batches HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer " + s.as("robot", auth.Sender).token +
		"\r\nContent-Type: " + formType + "\r\n"
	begun := head + "Content-Length: 90000\r\n\r\n" + strings.TrimSuffix(form("file@a.txt=one"), "\r\n--edge--\r\n")
	for name, c := range map[string]struct{ sent, trickle, want string }{
		"headers that stop":    {head, "", ""},
		"huge headers":         {head + "X: " + strings.Repeat("x", 40_000) + "\r\n\r\n", "", "431"},
		"a body that stops":    {begun, "", "408"},
		"a body that trickles": {begun, "x", "408"},
		"a huge body":          {head + "Content-Length: 99000000\r\n\r\n", "", "413"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conn := must(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))
			defer func() { _ = conn.Close() }()
			must(io.WriteString(conn, c.sent))
			go func() {
				for err := error(nil); err == nil && c.trickle != ""; time.Sleep(50 * time.Millisecond) {
					_, err = io.WriteString(conn, c.trickle)
				}
			}()
			status, _ := bufio.NewReader(conn).ReadString('\n')
			if !strings.Contains(status, c.want) || strings.Contains(status, " 20") {
				t.Errorf("got %q, want %s", status, c.want)
			}
		})
	}
}

func TestFilesKeepToTheirDocumentAndCannotRun(t *testing.T) {
	c := start(t).as("robot", auth.Sender)
	const page = "<html><script>alert(1)</script></html>"
	for sent, want := range map[string]string{
		"../../x.html": "x.html", `C:\Scans\..\x.svg`: "x.svg", "..": "file", "/": "file", `50% "ü"?#.js`: `50% "ü"?#.js`,
	} {
		file := c.send("plain", "file@"+sent+"="+page).Documents[0].Files[0]
		got := c.call("GET "+file.URL, "").want(200, page)
		equal(t, "the name", file.Name, want)
		equal(t, "the type", got.header.Get("Content-Type")+got.header.Get("X-Content-Type-Options"), "application/octet-streamnosniff")
		if !strings.HasPrefix(got.header.Get("Content-Disposition"), "attachment") || !strings.HasPrefix(got.header.Get("Content-Security-Policy"), "sandbox") {
			t.Errorf("%s is served with %v", want, got.header)
		}
		equal(t, "a range", c.call("GET "+file.URL, "", "Range", "bytes=1-4").want(206).body, "html")
		c.call("GET "+wire.FilePath(strings.Split(file.URL, "/")[6], "../../rohrpost.db"), "").want(404)
	}
}

func TestOrders(t *testing.T) {
	s := start(t)
	robot, clerk := s.as("robot", auth.Sender), s.as("clerk", auth.Verifier)
	b := robot.send("orders", `file@a.json={"sum": 900}`, `file@b.json={"sum": `)
	large, broken := b.Documents[0], b.Documents[1]
	equal(t, "the batch's link", b.VerificationURL, s.url+"/verify?batch="+b.ID)
	equal(t, "the documents' links", large.VerificationURL+broken.VerificationURL, s.url+"/verify/"+large.ID)

	clerk.order(large, "correct", `{"fields": {"total": "1,234"}}`).want(422, "total")
	clerk.order(large, "correct", `{"fields": {"totl": "1"}}`).want(409, "totl")
	clerk.order(large, "correct", `{"fields": {"total": 1.234, "number": 7}}`).want(200, `"total":"1.234"`, `"number":"7"`)
	clerk.order(large, "release", fmt.Sprintf(`{"version": %d}`, large.Version)).want(409, "changed")
	clerk.order(large, "hold", `{"reason": "ask purchasing"}`).want(200, `"state":"held"`, "ask purchasing")
	clerk.order(large, "release", "").want(200, `"state":"verification"`)
	clerk.order(large, "release", "").want(200)
	b = robot.await(b.ID)
	equal(t, "the stage", b.Stage, doc.StageExceptions)
	equal(t, "the reason", b.Reason, broken.Reason)

	robot.call("POST "+wire.BatchPath(b.ID)+"/fetched", "").want(409)
	robot.order(large, "fetched", "").want(200)
	robot.call("GET "+wire.DocumentPath(large.ID), "", "Accept-Language", "de").want(200, "token:clerk", "abgeholt")
	robot.order(broken, "retry", `{"from": "start"}`).want(403)
	robot.order(broken, "retry", "").want(200, `"state":"waiting"`)
	robot.await(b.ID)
	clerk.order(broken, "reject", "{}").want(200, `"state":"rejected"`)
	robot.order(broken, "retry", "").want(409)
	s.as("admin", auth.Admin).order(broken, "settle", `{"delivered": true}`).want(409, "in doubt")

	held := robot.send("plain", "file@c.txt=text", "hold=true").Documents[0]
	must(s.worker.Fail(t.Context(), engine.Order{Document: held.ID, Actor: "clerk"}))
	robot.order(held, "retry", "").want(409, "A person has stopped")
}

func TestClarcDocumentsReferToBlobs(t *testing.T) {
	s := start(t)
	c := s.as("robot", auth.Sender)
	first := c.call("PUT /ccblobupload?extension=.txt", "one").want(201)
	second := c.call("PUT /ccblobupload", "%PDF-1.4", "Content-Type", "application/pdf").want(201)
	c.call("PUT /ccblobupload", "never used").want(201)
	c.call("PUT /ccblobupload?extension=/../x", "one").want(422)
	equal(t, "the hash", first.header.Get("BlobHash"), fmt.Sprintf("%x", md5.Sum([]byte("one"))))
	ids := []string{first.header.Get("BlobId"), second.header.Get("BlobId")}
	xml := fmt.Sprintf(`<ccDocument><Options><State>ONHOLD</State></Options><Content><Index><Field Name="NUMBER">F-1</Field></Index>
		<Blobs><Blob Id=%q/><Blob Id=%q/></Blobs></Content></ccDocument>`, ids[0], ids[1])
	const upload = "PUT /api/v1/scenarios/freight/clarc"
	s.as("another", auth.Sender).call(upload, xml).want(422, "unknown or has expired")
	c.call(upload, "<other/>").want(422, "not CLARC")
	c.call(upload, xml[:60]).want(422)
	c.call(upload, `<ccDocument><Content><Blobs><Blob Name="x.pdf"/></Blobs></Content></ccDocument>`).want(422, "x.pdf")
	id := decode[wire.Accepted](c.call(upload, xml).want(201, "verification")).ID

	if err := s.worker.ExpireUploads(t.Context(), time.Now().Add(2*engine.UploadLife)); err != nil {
		t.Fatal(err)
	}
	equal(t, "the number of blobs", s.blobs(), 3)
	c.call(upload, xml).want(422, "expired")
	s.as("clerk", auth.Verifier).order(c.await(id).Documents[0], "release", "").want(200)
	d := c.await(id).Documents[0]
	equal(t, "the document", fmt.Sprint(d.State, " ", d.Fields[0].Value), "done F-1")
	c.call("GET "+wire.FilePath(d.ID, ids[0]+".txt"), "").want(200, "one")
	c.call("GET "+wire.FilePath(d.ID, ids[1]+".pdf"), "").want(200, "%PDF")
}

func TestReadinessNoticesADeadSource(t *testing.T) {
	s := start(t, "  scans: {sources: [{folder: {path: unmounted}}]}")
	stranger, auditor := client{s, ""}, s.as("monitor", auth.Auditor)
	for stranger.call("GET /readyz", "").status == http.StatusOK {
		time.Sleep(10 * time.Millisecond)
	}
	if body := stranger.call("GET /readyz", "").want(503).body; strings.Contains(body, "unmounted") {
		t.Errorf("a stranger learns a path: %s", body)
	}
	stranger.call("GET /healthz", "").want(200)
	auditor.call("GET /readyz", "").want(503, "unmounted")
	auditor.call("GET /metrics", "").want(200, `rohrpost_source_up{scenario="scans",source="folder"} 0`, `rohrpost_documents{scenario="plain",state="done"} 0`)
}
