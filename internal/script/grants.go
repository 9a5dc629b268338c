package script

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"uuid"

	"github.com/dop251/goja"

	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// Folder is a folder that a script may use, with all that is below it.
type Folder struct {
	Path  spec.Path `yaml:"path" required:"true" shorthand:"true" doc:"The folder."`
	Write bool      `yaml:"write" doc:"The script may also write files there."`
}

// Probe implements [component.Prober].
func (s *Script) Probe(context.Context) error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(s.grants.Folders)) {
		if _, err := os.Stat(string(s.grants.Folders[name].Path)); err != nil {
			errs = append(errs, fmt.Errorf("the folder %q of %s: %w", name, s.name, err))
		}
	}
	return errors.Join(errs...)
}

func (r *run) folder(c call) any {
	name := r.text(c.Argument(0), "the folder's name")
	folder, granted := r.grants.Folders[name]
	if !granted {
		r.throwf(`the folder %q is not among the script's "folders"`, name)
	}
	// within opens the folder so that no path and no link leads out of it.
	within := func(use func(root *os.Root, path string, c call) any) goja.Value {
		return r.function(func(c call) any {
			path := "."
			if !absent(c.Argument(0)) {
				path = r.text(c.Argument(0), "the path")
			}
			if !filepath.IsLocal(path) {
				r.throwf("%q is outside the folder %q", path, name)
			}
			root, err := os.OpenRoot(string(folder.Path))
			r.check(macro.Outside(err))
			defer func() { _ = root.Close() }()
			return use(root, path, c)
		})
	}
	return map[string]any{
		"exists":    within(r.exists),
		"list":      within(r.list),
		"readText":  within(func(root *os.Root, path string, c call) any { return r.decode(r.readFile(root, path), c.Argument(1)) }),
		"readBytes": within(func(root *os.Root, path string, _ call) any { return r.byteArray(r.readFile(root, path)) }),
		"write": within(func(root *os.Root, path string, c call) any {
			if !folder.Write {
				r.throwf("the folder %q lacks write: true", name)
			}
			r.check(macro.Outside(writeWhole(root, path, r.bytes(c.Argument(1)))))
			return nil
		}),
	}
}

func (r *run) exists(root *os.Root, path string, _ call) any {
	_, err := root.Stat(path)
	if !errors.Is(err, fs.ErrNotExist) {
		r.check(macro.Outside(err))
	}
	return err == nil
}

func (r *run) list(root *os.Root, path string, _ call) any {
	entries, err := fs.ReadDir(root.FS(), filepath.ToSlash(filepath.Clean(path)))
	r.check(macro.Outside(err))
	names := make([]any, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

func (r *run) readFile(root *os.Root, path string) []byte {
	file, err := root.Open(path)
	r.check(macro.Outside(err))
	defer file.Close()
	return r.readAll(file, path)
}

// writeWhole replaces a file so that nobody sees it half written.
func writeWhole(root *os.Root, path string, data []byte) error {
	if err := root.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), "."+uuid.New().String()+".tmp")
	file, err := root.Create(temporary)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(temporary, path)
	}
	if err != nil {
		_ = root.Remove(temporary) // the first error is the one to report
	}
	return err
}

// Host is a host that a script may send requests to.
type Host struct{ name, port string }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Host) UnmarshalText(text []byte) error {
	u, err := url.Parse("//" + string(text))
	if err != nil || u.Host != string(text) || u.Hostname() == "" || strings.Contains(u.Host, "*") {
		return fmt.Errorf("%q is not a host; write it like erp.example.com or erp.example.com:8443", text)
	}
	*h = Host{u.Hostname(), u.Port()}
	return nil
}

func (r *run) checkHost(u *url.URL) error {
	usual, ok := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	if !ok {
		return errors.New("the URL must begin with http:// or https://")
	}
	port := cmp.Or(u.Port(), usual)
	for _, h := range r.grants.Hosts {
		if strings.EqualFold(h.name, u.Hostname()) && cmp.Or(h.port, usual) == port {
			return nil
		}
	}
	return fmt.Errorf(`%s is not among the script's "hosts"`, net.JoinHostPort(u.Hostname(), port))
}

// request follows no redirect, so that only what is granted is ever reached.
func (r *run) request(c call) any {
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	request := r.newRequest(r.text(c.Argument(0), "the URL"), c.Argument(1))
	response, err := client.Do(request)
	if err != nil { // the URL stays out of the message, since it may hold a secret
		r.check(macro.Outside(fmt.Errorf("request to %s: %w", request.URL.Host, errors.Unwrap(err))))
	}
	defer response.Body.Close()
	body, headers := r.readAll(response.Body, "the response"), map[string]any{}
	for name, values := range response.Header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return map[string]any{
		"status": int64(response.StatusCode), "ok": response.StatusCode/100 == 2, "headers": headers,
		"text":  r.function(func(c call) any { return r.decode(body, c.Argument(0)) }),
		"bytes": r.function(func(call) any { return r.byteArray(body) }),
	}
}

func (r *run) newRequest(address string, options goja.Value) *http.Request {
	method, header, body := http.MethodGet, http.Header{}, []byte(nil)
	if v := member(options, "json"); v != nil {
		method, body = http.MethodPost, r.json(v.ToObject(r.vm))
		header.Set("Content-Type", "application/json")
	} else if v := member(options, "body"); v != nil {
		method, body = http.MethodPost, r.bytes(v)
	}
	if headers, ok := member(options, "headers").(*goja.Object); ok {
		for _, name := range headers.Keys() {
			header.Set(name, option(headers, name))
		}
	}
	request, err := http.NewRequestWithContext(r.ctx, strings.ToUpper(cmp.Or(option(options, "method"), method)), address, bytes.NewReader(body))
	if err != nil {
		r.throwf("the URL or the method is not valid")
	}
	r.check(r.checkHost(request.URL))
	request.Header = header
	return request
}
