package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"rohrpost/internal/auth"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
	"rohrpost/internal/spec"
	"rohrpost/internal/web/view"
)

//go:embed static templates
var files embed.FS

// assets are the scripts and styles. Their folder is named after their content, so
// a browser keeps them until a release changes one.
type assets struct{ prefix string }

// assetTypes does not leave it to the system, where a script may be text/plain.
var assetTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}

func loadAssets() (assets, error) {
	sum := sha256.New()
	err := fs.WalkDir(files, "static", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := files.ReadFile(name)
		sum.Write(content)
		return err
	})
	return assets{fmt.Sprintf("/static/%.5x/", sum.Sum(nil))}, err
}

func (a assets) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	content, err := files.ReadFile("static/" + strings.TrimPrefix(r.URL.Path, a.prefix))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", assetTypes[path.Ext(r.URL.Path)])
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	_, _ = w.Write(content)
}

// templates has each page in each language. A page is one file, which defines
// "title" and "main". All pages share the files in parts.
type templates map[i18n.Language]map[string]*template.Template

func parseTemplates(a assets) (templates, error) {
	names, err := fs.Glob(files, "templates/*.html")
	if err != nil {
		return nil, err
	}
	all := templates{}
	for _, lang := range []i18n.Language{i18n.English, i18n.German} {
		parts, err := template.New("").Funcs(functions(a, lang)).ParseFS(files, "templates/parts/*.html")
		if err != nil {
			return nil, err
		}
		all[lang] = map[string]*template.Template{}
		for _, name := range names {
			page, err := parts.Clone()
			if err == nil {
				all[lang][strings.TrimSuffix(path.Base(name), ".html")], err = page.ParseFS(files, name)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

func functions(a assets, lang i18n.Language) template.FuncMap {
	in := func(english, german string) string { return i18n.Text{EN: english, DE: german}.In(lang) }
	return template.FuncMap{
		"t":                in,
		"say":              func(m i18n.Message) string { return m.In(lang) },
		"word":             func(name any) string { return view.Word(fmt.Sprint(name), lang) },
		"count":            func(n int) string { return locale.For(lang).Format(doc.IntegerValue(int64(n))) },
		"size":             func(n int64) string { return strings.Replace(spec.Size(n).String(), ".", in(".", ","), 1) },
		"when":             func(t time.Time) string { return t.Local().Format(in("2 Jan 2006, 15:04", "02.01.2006, 15:04")) },
		"asset":            func(name string) string { return a.prefix + name },
		"shortestPassword": func() int { return auth.ShortestPassword },
		"list":             func(items ...any) []any { return items },
		"json": func(value any) (string, error) {
			encoded, err := json.Marshal(value)
			return string(encoded), err
		},
	}
}

// render answers with a page, whose template finds data as .Data.
func (s *Site) render(v *visit, page string, data any) error {
	v.takeOutcome()
	return s.renderPart(v, page, "layout", struct {
		*visit

		Data any
	}{v, data})
}

func (s *Site) renderPart(v *visit, page, part string, data any) error {
	var html bytes.Buffer
	if err := s.templates[v.Lang][page].ExecuteTemplate(&html, part, data); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.status)
	_, _ = html.WriteTo(v.w) // a visitor who has left needs no answer
	return nil
}

// retry shows a form again, with the reason why it was refused.
func (s *Site) retry(v *visit, show func(*visit) error, err error) error {
	v.status, v.Problem = s.explain(v, err)
	return show(v)
}
