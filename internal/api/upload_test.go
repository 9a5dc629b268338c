package api_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"rohrpost/internal/auth"
	"rohrpost/internal/wire"
)

// FuzzUpload wants each form refused as the client's fault, or stored under names without folders.
func FuzzUpload(f *testing.F) {
	f.Add(form("file@a.txt=one", "companion@../b.csv=two", `fields={"no": 1}`, "priority=high", "hold=true"))
	f.Add(form(`file@C:\Scans\a.txt=one`, "problem=cut off"))
	f.Add(strings.Replace(form("file@NAME=one"), "NAME", "=?utf-8?B?Li4vw7wudHh0?=", 1))
	f.Add(form("fields=\xff\xfe{\x00}\x00", "hold=?"))
	c := start(f).as("robot", auth.Sender)
	f.Fuzz(func(t *testing.T, body string) {
		request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodPost, wire.Root+"/scenarios/plain/batches", strings.NewReader(body)), httptest.NewRecorder()
		request.Header = http.Header{"Content-Type": {formType}, "Authorization": {"Bearer " + c.token}}
		if c.handler.ServeHTTP(answer, request); answer.Code/100 == 4 {
			return
		}
		var accepted wire.Accepted
		if err := json.Unmarshal(answer.Body.Bytes(), &accepted); err != nil || answer.Code != http.StatusCreated {
			t.Fatalf("got %d: %s", answer.Code, answer.Body)
		}
		for _, r := range must(c.worker.Batch(t.Context(), accepted.ID)).Documents {
			for _, file := range r.Files {
				if strings.ContainsAny(file.Name, `/\`) || strings.Trim(file.Name, ".") == "" || !utf8.ValidString(file.Name) {
					t.Errorf("a file is called %q", file.Name)
				}
			}
		}
	})
}
