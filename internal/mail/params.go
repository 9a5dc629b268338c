package mail

import (
	"strconv"
	"strings"
)

// params are those of a Content-Type or Content-Disposition field, undecoded.
type params map[string]string

// parseParams splits a field into its value, in lower case, and its parameters.
// Unlike [mime.ParseMediaType] it keeps what it can of a faulty one.
func parseParams(field string) (string, params) {
	end := strings.IndexAny(field+";", "; \t(")
	value, text := field[:end], field[end:]
	if strings.Contains(value, "=") {
		value, text = "", field
	}
	p := params{}
	for {
		name, after, found := strings.Cut(text, "=")
		if !found {
			return strings.ToLower(strings.Trim(value, `",`)), p
		}
		name = strings.TrimSpace(name)
		name = strings.ToLower(name[strings.LastIndexAny(name, "; \t,")+1:])
		var content string
		if content, text = cutValue(strings.TrimLeft(after, " \t")); p[name] == "" {
			p[name] = content
		}
	}
}

func cutValue(text string) (value, after string) {
	if !strings.HasPrefix(text, `"`) {
		value, after, _ = strings.Cut(text, ";")
		// A name may have spaces in it, but the semicolon may be missing too.
		for _, next := range []string{"name=", "charset=", "boundary=", "filename=", "format="} {
			if i := strings.Index(value, next); i > 0 && value[i-1] <= ' ' {
				return strings.TrimSpace(text[:i]), text[i:]
			}
		}
		return strings.TrimSpace(value), after
	}
	var out []byte
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return string(out), text[i+1:]
		}
		if strings.HasPrefix(text[i:], `\"`) || strings.HasPrefix(text[i:], `\\`) { // any other is part of a Windows path
			i++
		}
		out = append(out, text[i])
	}
	return string(out), ""
}

// joined returns a parameter's bytes, which RFC 2231 lets come in numbered
// pieces, and the charset that they name.
func (p params) joined(name string) (value, charset string) {
	var out []byte
	add := func(key string) bool {
		piece, escaped := p[key+"*"]
		if !escaped {
			piece, found := p[key]
			out = append(out, piece...)
			return found
		}
		if labelled := strings.SplitN(piece, "'", 3); len(labelled) == 3 && len(out) == 0 {
			charset, piece = labelled[0], labelled[2]
		}
		out = unescape(out, []byte(piece), '%')
		return true
	}
	add(name + "*0") // some senders count from 1
	for n := 1; add(name + "*" + strconv.Itoa(n)); {
		n++
	}
	if len(out) == 0 {
		add(name)
	}
	return string(out), charset
}

// text returns a parameter in whichever way it is encoded.
func (p params) text(name string) string {
	value, charset := p.joined(name)
	return decodeWords(decode([]byte(value), charset))
}
