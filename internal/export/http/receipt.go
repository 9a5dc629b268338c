package http

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"strconv"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
	"github.com/theory/jsonpath"

	"rohrpost/internal/doc"
	"rohrpost/internal/spec"
)

// A receipt is kept with its document for good, so an unasked one stays small.
const (
	maxUnaskedValues = 32
	maxUnaskedLength = 256
)

// receipts picks values from replies.
type receipts struct {
	pickers spec.Map[func(*reply) string]
	log     *slog.Logger
}

func newReceipts(sources spec.Map[string], log *slog.Logger) (*receipts, error) {
	var faults spec.Faults
	r := &receipts{log: log}
	for name, source := range sources.All() {
		pick, err := newPicker(source)
		faults.Add(err, name)
		r.pickers = append(r.pickers, spec.Entry[func(*reply) string]{Key: name, Value: pick})
	}
	return r, faults.Err()
}

func newPicker(source string) (func(*reply) string, error) {
	switch name, isHeader := strings.CutPrefix(source, "header:"); {
	case isHeader:
		return func(r *reply) string { return r.header.Get(strings.TrimSpace(name)) }, nil
	case strings.HasPrefix(source, "$"):
		path, err := jsonpath.Parse(source)
		return func(r *reply) string {
			for _, node := range path.Select(r.json()) {
				return plain(node)
			}
			return ""
		}, err
	case strings.HasPrefix(source, "/"):
		_, err := xpath.Compile(source)
		return func(r *reply) string {
			if root, err := xmlquery.Parse(bytes.NewReader(r.body)); err == nil {
				if node, _ := xmlquery.Query(root, source); node != nil {
					return strings.TrimSpace(node.InnerText())
				}
			}
			return ""
		}, err
	}
	return nil, errors.New("write a JSONPath such as $.id, an XPath such as //id, or header:NAME")
}

// from also reports whether the reply is of the expected kind: one with none of the
// values that are asked for may be an error or a sign-in page under the status 200.
func (r *receipts) from(answer *reply) (receipt doc.Receipt, expected bool) {
	receipt = doc.Receipt{"http_status": strconv.Itoa(answer.code)}
	if location := answer.header.Get("Location"); location != "" {
		receipt["location"] = location
	}
	if len(r.pickers) == 0 {
		addPlainValues(receipt, answer)
		return receipt, true
	}
	var lacking []string
	for name, pick := range r.pickers.All() {
		if receipt[name] = pick(answer); receipt[name] == "" {
			lacking = append(lacking, name)
		}
	}
	if expected = len(lacking) < len(r.pickers); expected && lacking != nil {
		r.log.Warn("the target took the document, but its reply lacks values of the receipt", "values", lacking)
	}
	return receipt, expected
}

func addPlainValues(receipt doc.Receipt, answer *reply) {
	if object, _ := answer.json().(map[string]any); len(object) <= maxUnaskedValues {
		for name, node := range object {
			if value := plain(node); value != "" && len(value) <= maxUnaskedLength {
				receipt[name] = value
			}
		}
	}
}

// json keeps numbers as they were written, since ids outgrow a float.
func (r *reply) json() (value any) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(r.body, []byte("\xef\xbb\xbf"))))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

func plain(node any) string {
	switch value := node.(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}
