package s3_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/signer"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/export/s3"
	"rohrpost/internal/fault"
	"rohrpost/internal/testserver"
)

const settings = `{endpoint: "http://%s", bucket: %s, access_key: %s, secret_key: %s, prefix: /in/, name: "{{ title }}", index: json, %s}`

func TestConformance(t *testing.T) {
	componenttest.Exporter(t, s3.Kind, func(t *testing.T) componenttest.Target {
		server, bucket := testserver.SeaweedFS(t)
		return componenttest.Target{
			Settings: fmt.Sprintf(settings, server.Addr, bucket, server.AccessKey, server.SecretKey, ""),
			Copies: func() (copies []componenttest.Copy) {
				for name, content := range server.Objects(t, bucket) {
					if strings.HasSuffix(name, ".txt") {
						copies = append(copies, componenttest.Copy{Name: strings.TrimPrefix(name, "in/"), Content: content})
					}
				}
				return copies
			},
		}
	})
}

func TestANameTakenAtTheLastMomentIsNotOverwritten(t *testing.T) {
	server, bucket := testserver.SeaweedFS(t)
	p := componenttest.NewParcel(t, "a", "ours")
	save := p.Save
	p.Save = func(ctx context.Context, _ string) error {
		p.Save = save
		_, err := server.Client.PutObject(ctx, bucket, "in/a.txt", strings.NewReader("theirs"), 6, minio.PutObjectOptions{})
		return err
	}
	receipt, err := componenttest.NewTarget(t, s3.Kind, settings, server.Addr, bucket, server.AccessKey, server.SecretKey, "").Export(t.Context(), p)
	objects := server.Objects(t, bucket)
	if err != nil || receipt["path"] != "in/a-2.txt" || objects["in/a.txt"] != "theirs" || !strings.Contains(objects["in/a-2.index.json"], "a-2.txt") {
		t.Errorf("receipt %v, objects %v, error %v", receipt, slices.Collect(maps.Keys(objects)), err)
	}
}

func TestWhereObjectsAreCollectedAnInterruptionMeansDoubt(t *testing.T) {
	server, bucket := testserver.SeaweedFS(t)
	p := componenttest.NewParcel(t, "a", "text")
	save := p.Save
	p.Save = func(ctx context.Context, memo string) error { return errors.Join(save(ctx, memo), errors.New("crash")) }
	target := componenttest.NewTarget(t, s3.Kind, settings, server.Addr, bucket, server.AccessKey, server.SecretKey, "collected: true")
	_, _ = target.Export(t.Context(), p)
	_, err := target.Export(t.Context(), p)
	componenttest.WantFault(t, err, fault.ClassInDoubt, "never arrived or was collected")
}

func TestAStoreThatCannotBeUsedPauses(t *testing.T) {
	server, bucket := testserver.SeaweedFS(t)
	for words, args := range map[string][]any{
		"refused":   {testserver.Unused(t), bucket, server.AccessKey, server.SecretKey, ""},
		"signature": {server.Addr, bucket, server.AccessKey, "wrong", ""},
	} {
		target := componenttest.NewTarget(t, s3.Kind, settings, args...)
		_, err := target.Export(t.Context(), componenttest.NewParcel(t, "a", "text"))
		componenttest.WantFault(t, err, fault.ClassUnavailable, words)
		componenttest.WantFault(t, target.(component.Prober).Probe(t.Context()), fault.ClassUnavailable, words)
	}
	missing := componenttest.NewTarget(t, s3.Kind, settings, server.Addr, "missing", server.AccessKey, server.SecretKey, "")
	componenttest.WantFault(t, missing.(component.Prober).Probe(t.Context()), fault.ClassPassing, "is missing")
}

func TestAStoreThatIgnoresConditionsLosesNothing(t *testing.T) {
	server, bucket := testserver.SeaweedFS(t)
	proxy := httputil.NewSingleHostReverseProxy(server.Client.EndpointURL())
	lax := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("If-None-Match")
		proxy.ServeHTTP(w, signer.SignV4(*r, server.AccessKey, server.SecretKey, "", "us-east-1"))
	}))
	defer lax.Close()
	target := componenttest.NewTarget(t, s3.Kind, settings, lax.Listener.Addr(), bucket, server.AccessKey, server.SecretKey, `files: "*.txt"`)
	for _, content := range []string{"one", "two"} {
		if _, err := target.Export(t.Context(), componenttest.NewParcel(t, "a", content)); err != nil {
			t.Fatal(err)
		}
	}
	if objects := server.Objects(t, bucket); objects["in/a.txt"] != "one" || objects["in/a-2.txt"] != "two" {
		t.Errorf("got %v", slices.Collect(maps.Keys(objects)))
	}
}

func TestAServerThatHasEveryNameIsNoStore(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Last-Modified", "Mon, 04 Jan 2027 09:30:00 GMT")
	}))
	defer site.Close()
	target := componenttest.NewTarget(t, s3.Kind, settings, site.Listener.Addr(), "archive", "key", "secret", "region: here")
	_, err := target.Export(t.Context(), componenttest.NewParcel(t, "a", "text"))
	componenttest.WantFault(t, err, fault.ClassUnavailable, "any name")
}

func TestALostAnswerStoresNoSecondCopy(t *testing.T) {
	server, bucket := testserver.SeaweedFS(t)
	proxy := httputil.NewSingleHostReverseProxy(server.Client.EndpointURL())
	var puts atomic.Int32
	lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && puts.Add(1) <= 2 { // of the file, and then of the index
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	defer lossy.Close()
	target := componenttest.NewTarget(t, s3.Kind, settings, lossy.Listener.Addr(), bucket, server.AccessKey, server.SecretKey, "")
	p := componenttest.NewParcel(t, "a", "text")
	for range 2 {
		_, err := target.Export(t.Context(), p)
		componenttest.WantFault(t, err, fault.ClassUnavailable, "closed")
	}
	if _, err := target.Export(t.Context(), p); err != nil || len(server.Objects(t, bucket)) != 2 {
		t.Errorf("got %v, %v", slices.Collect(maps.Keys(server.Objects(t, bucket))), err)
	}
}
