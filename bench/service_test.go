package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"rohrpost/internal/store"
	"rohrpost/internal/store/storetest"
	"rohrpost/internal/testbin"
	"rohrpost/internal/testserver"
	"rohrpost/internal/wire"
)

const uploadClients = 32

// service is a site whose server is running.
type service struct {
	site

	url, token string
	process    *exec.Cmd
	transport  *http.Transport
}

func newService(b *testing.B, settings string) *service {
	return newServiceWith(b, settings+"scenarios: {invoices: {}, empty: {}}")
}

func newServiceWith(b *testing.B, config string) *service {
	address := testserver.Unused(b)
	s := &service{site: newSite(b, "listen: "+address+"\n"+config), url: "http://" + address}
	s.token = strings.TrimSpace(testbin.Run(b, s.dir, "token", "create", "--role", "admin"))
	s.transport = &http.Transport{MaxIdleConnsPerHost: uploadClients, WriteBufferSize: 32 << 10}
	return s
}

func (s *service) start() *service {
	s.process = s.serve()
	s.until("the server answers", func() bool {
		_, err := s.call(http.MethodGet, "/healthz", nil)
		return err == nil
	})
	return s
}

func (s *service) call(method, path string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(s.b.Context(), method, s.url+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "multipart/form-data; boundary=rohrpost-edge")
	request.Header.Set("Idempotency-Key", strconv.FormatUint(rand.Uint64(), 36))
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s: %s", response.Status, answer)
	}
	return answer, err
}

func (s *service) must(method, path string, body io.Reader) []byte {
	answer, err := s.call(method, path, body)
	s.check(err)
	return answer
}

func (s *service) timed(method, path string) time.Duration {
	began := time.Now()
	s.must(method, path, nil)
	return time.Since(began)
}

func (s *service) courier(flags ...string) *exec.Cmd {
	cmd := s.command(append([]string{"courier", "--server", s.url, "--scenario", "invoices", "--in", "in", "--out", "out", "--settle", "0s"}, flags...)...)
	cmd.Env = append(os.Environ(), "ROHRPOST_TOKEN="+s.token)
	return cmd
}

func (s *service) upload(body io.Reader) error {
	_, err := s.call(http.MethodPost, "/api/v1/scenarios/invoices/batches", body)
	return err
}

func formWithNoise(size int64) io.Reader {
	return io.MultiReader(strings.NewReader("--rohrpost-edge\r\nContent-Disposition: form-data; name=file; filename=scan.bin\r\n\r\n"),
		io.LimitReader(rand.NewChaCha8([32]byte{}), size), strings.NewReader("\r\n--rohrpost-edge--\r\n"))
}

// peak is the most memory that the server has had so far, in MB.
func (s *service) peak() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	s.check(err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kilobytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	s.check(err)
	return kilobytes * 1024 / 1e6
}

func p99(durations []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(durations))[len(durations)*99/100]
}

// BenchmarkUploads sends 20 KB batches from 32 clients, while the same server
// works them off and indexes them.
func BenchmarkUploads(b *testing.B) {
	const each = 300
	form, _ := io.ReadAll(formWithNoise(20_000))
	for b.Loop() {
		s := newService(b, "").start()
		var clients sync.WaitGroup
		took, began := make([]time.Duration, uploadClients*each), time.Now()
		for own := range slices.Chunk(took, each) {
			clients.Go(func() {
				for i := range own {
					sent := time.Now()
					if err := s.upload(bytes.NewReader(form)); err != nil {
						b.Error(err)
						return
					}
					own[i] = time.Since(sent)
				}
			})
		}
		clients.Wait()
		b.ReportMetric(float64(len(took))/time.Since(began).Seconds(), "uploads/s")
		b.ReportMetric(milliseconds(p99(took)), "ms-p99")
		s.check(s.process.Process.Kill())
		_ = s.process.Wait()
		spent := s.process.ProcessState.UserTime() + s.process.ProcessState.SystemTime()
		b.ReportMetric(milliseconds(spent)/float64(len(took)), "cpu-ms/upload")
		stored := 0
		for _, n := range s.states() {
			stored += n
		}
		if stored != len(took) {
			b.Fatalf("%d of %d uploads outlasted a kill", stored, len(took))
		}
	}
}

// BenchmarkLargeUpload has the server's peak of memory after 4 MB, and after 400 MB.
func BenchmarkLargeUpload(b *testing.B) {
	for b.Loop() {
		s := newService(b, "").start()
		s.check(s.upload(formWithNoise(4e6)))
		b.ReportMetric(s.peak(), "MB-after-4MB")
		s.check(s.upload(formWithNoise(400e6)))
		b.ReportMetric(s.peak(), "MB-after-400MB")
	}
}

// BenchmarkCourier times a small file from its arrival in one folder to its index in the other.
func BenchmarkCourier(b *testing.B) {
	for b.Loop() {
		s := newService(b, "").start()
		courier := s.courier()
		s.check(courier.Start())
		b.Cleanup(func() { _ = courier.Wait() })
		took := make([]time.Duration, 101)
		for i := range took {
			s.write("new", bytes.Repeat([]byte("scan "), 4000))
			s.check(os.Rename(s.path("new"), s.path(fmt.Sprintf("in/%d.txt", i))))
			took[i] = s.await(fmt.Sprintf("out/%d.index.json", i))
		}
		took = took[1:] // the first waited for the courier to start
		b.ReportMetric(milliseconds(median(took)), "ms-median")
		b.ReportMetric(milliseconds(slices.Max(took)), "ms-slowest")
	}
}

// BenchmarkCourierFolder sends a full folder, and brings it back.
func BenchmarkCourierFolder(b *testing.B) {
	for _, count := range []int{100, 3000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			s := newService(b, "").start()
			s.fillWithPairs("in", count)
			began := time.Now()
			s.check(s.courier("--once", "--index", "json").Run())
			b.ReportMetric(float64(count)/time.Since(began).Seconds(), "documents/s")
			b.ReportMetric(0, "ns/op")
			indexes, _ := filepath.Glob(s.path("out/*.index.json"))
			if len(indexes) != count {
				b.Fatalf("%d of %d documents came back", len(indexes), count)
			}
		})
	}
}

// BenchmarkLargeBatch has the calls and pages for one batch, up to the most documents that it may have.
func BenchmarkLargeBatch(b *testing.B) {
	const part = "--rohrpost-edge\r\nContent-Disposition: form-data; name=file; filename=a.txt\r\n\r\ntext\r\n"
	for _, count := range []int{100, 10_000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			s := newServiceWith(b, "scenarios: {plain: {}, checked: {steps: [{verify: {always: true}}]}}").start()
			send := func(scenario string) string {
				var batch wire.Accepted
				form := strings.NewReader(strings.Repeat(part, count) + "--rohrpost-edge--\r\n")
				s.check(json.Unmarshal(s.must(http.MethodPost, wire.Root+"/scenarios/"+scenario+"/batches", form), &batch))
				s.must(http.MethodGet, wire.BatchPath(batch.ID)+"?wait=5m", nil)
				return batch.ID
			}
			began, plain := time.Now(), wire.BatchPath(send("plain"))
			b.ReportMetric(milliseconds(time.Since(began)), "ms-processed")
			b.ReportMetric(milliseconds(s.timed(http.MethodGet, plain)), "ms-get")
			b.ReportMetric(milliseconds(s.timed(http.MethodPost, plain+"/fetched")), "ms-confirm")
			b.ReportMetric(milliseconds(s.timed(http.MethodGet, "/verify?batch="+send("checked"))), "ms-next-in-batch")
			b.ReportMetric(milliseconds(s.timed(http.MethodGet, "/verify")), "ms-next-in-queue")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkMillion has stage requests, and the slowest of several searches and
// lists, with a million documents. Filling the stores takes most of its time.
func BenchmarkMillion(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) {
		s := newService(b, "")
		s.askAMillion(store.Options{Dir: s.path("data")})
	})
	b.Run("postgres", func(b *testing.B) {
		database := testserver.Postgres(b)
		newService(b, "database: "+database+"\n").askAMillion(store.Options{URL: database})
	})
}

func (s *service) askAMillion(o store.Options) {
	const million = 1_000_000
	storetest.Fill(s.b, o, "invoices", million)
	s.start()
	timed := func(path string, documents int) time.Duration {
		began := time.Now()
		answer, err := s.call(http.MethodGet, path, nil)
		took := time.Since(began)
		if s.check(err); bytes.Count(answer, []byte(`"input"`)) != documents {
			s.b.Fatalf("%s should give %d documents: %.500s", path, documents, answer)
		}
		return took
	}
	for s.b.Loop() {
		stages := make([]time.Duration, 1000)
		for i := range stages {
			stages[i] = timed("/api/v1/batches/"+storetest.ID(1+rand.N(million)), 1)
		}
		s.b.ReportMetric(milliseconds(median(stages)), "ms-stage-median")
		s.b.ReportMetric(milliseconds(p99(stages)), "ms-stage-p99")

		var slowest time.Duration
		for query, documents := range map[string]int{
			"": 50, "q=RE-17": 1, "q=scan-500000.pdf": 1, "q=nowhere": 0, "q=gmbh": 50, "q=r": 50, "q=" + url.QueryEscape("seller 17,90"): 50,
			"q=" + url.QueryEscape("17,90 18,90"): 0, "q=gmbh&state=failed": 0, "q=RE-17&sender=token:robot-7": 1,
			"sender=token:robot-3": 50, "sender=nobody": 0, "scenario=empty": 0, "scenario=invoices&sender=token:robot-3&before=" + storetest.ID(900): 50,
		} {
			path := "/api/v1/documents?" + query
			slowest = max(slowest, median([]time.Duration{timed(path, documents), timed(path, documents), timed(path, documents)}))
		}
		s.b.ReportMetric(milliseconds(slowest), "ms-slowest-search")
	}
}
