package store

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"rohrpost/internal/doc"
)

func TestACellIsStoredWithItsTypeAndPlaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(
			rapid.Map(rapid.String(), doc.TextValue),
			rapid.Map(rapid.Int64(), doc.IntegerValue),
			rapid.Map(rapid.Bool(), doc.BoolValue),
			rapid.Custom(func(t *rapid.T) doc.Value {
				return doc.DecimalValue(decimal.New(rapid.Int64().Draw(t, "digits"), rapid.Int32Range(-9, 3).Draw(t, "exponent")))
			}),
		).Draw(t, "value")
		body, err := encodeBody(&Record{Document: &doc.Document{
			Fields: doc.Row{"total": {Value: value, Doubtful: true, Others: []doc.Cell{{Value: value}}}},
		}})
		var back Record
		if err == nil {
			err = decodeBody([]byte(body), &back)
		}
		if err != nil {
			t.Fatal(err)
		}
		if c := back.Fields["total"]; c.Value != value || !c.Doubtful || c.Others[0].Value != value {
			t.Fatalf("%s came back as %+v", body, c)
		}
	})
}

func BenchmarkBody(b *testing.B) {
	for _, rows := range []int{10, 10_000} {
		r := &Record{Document: &doc.Document{Tables: map[string][]doc.Row{}}}
		for i := range rows {
			row := doc.Row{}
			for column := range 8 {
				row["column_"+strconv.Itoa(column)] = doc.From(doc.IntegerValue(int64(i)), "invoice.xml BT-131")
			}
			r.Tables["lines"] = append(r.Tables["lines"], row)
		}
		body, _ := encodeBody(r)
		b.Run(fmt.Sprint("encode/rows=", rows), func(b *testing.B) {
			for b.Loop() {
				if _, err := encodeBody(r); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprint("decode/rows=", rows), func(b *testing.B) {
			for b.Loop() {
				if err := decodeBody([]byte(body), &Record{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
