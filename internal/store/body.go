package store

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"
	"sync"

	"rohrpost/internal/doc"
)

// storedForm is how records and pages become JSON. A value keeps its type there,
// as it does not in what users see. Names cannot repeat, so none are compared.
var storedForm = sync.OnceValue(func() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
		json.WithMarshalers(json.MarshalToFunc(func(e *jsontext.Encoder, v *doc.Value) error {
			return e.WriteToken(jsontext.String(v.Encode()))
		})),
		json.WithUnmarshalers(json.UnmarshalFromFunc(func(d *jsontext.Decoder, v *doc.Value) error {
			token, err := d.ReadToken()
			if err == nil {
				*v, err = doc.DecodeValue(token.String())
			}
			return err
		})))
})

func encodeBody[T *Record | []doc.Page](content T) (string, error) {
	var body strings.Builder
	err := json.MarshalWrite(&body, content, storedForm())
	return body.String(), err
}

func decodeBody[T Record | []doc.Page](body []byte, content *T) error {
	return json.Unmarshal(body, content, storedForm())
}
