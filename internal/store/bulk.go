package store

import (
	"bytes"
	"cmp"
	"compress/flate"
	"context"
	"database/sql"
	"encoding/gob"
)

// Bulk gathers very many new records for one commit, such as the parts of a
// split file. Their rows are much alike, so it holds them compressed.
type Bulk struct {
	packs []pack
	loose []*Change
}

// pack is changes whose values were taken out and compressed together.
type pack struct {
	changes []*Change
	values  []byte
}

// Add prepares a record, which must not be used again.
func (b *Bulk) Add(r *Record) error {
	c, err := Prepare(r)
	if err != nil {
		return err
	}
	c.record, c.is.files, c.is.pages = nil, nil, nil
	if b.loose = append(b.loose, c); len(b.loose) < flushSize {
		return nil
	}
	rows := make([][]any, len(b.loose))
	for i, c := range b.loose {
		rows[i], c.values = c.values, nil
	}
	gob.Register(sql.NullString{})
	var packed bytes.Buffer
	deflater, _ := flate.NewWriter(&packed, flate.BestSpeed) // the level is valid
	if err := cmp.Or(gob.NewEncoder(deflater).Encode(rows), deflater.Close()); err != nil {
		return err
	}
	b.packs, b.loose = append(b.packs, pack{b.loose, bytes.Clone(packed.Bytes())}), nil
	return nil
}

// IsEmpty reports whether nothing was added.
func (b *Bulk) IsEmpty() bool { return len(b.packs)+len(b.loose) == 0 }

// Commit is [Store.Save] for a record that is prepared already, together with a
// bulk of new ones. It can be called again after an error.
func (s *Store) Commit(ctx context.Context, c *Change, b Bulk) error {
	return s.Write(ctx, func(tx *Tx) error {
		for _, p := range b.packs {
			if err := tx.writePack(p); err != nil {
				return err
			}
		}
		tx.Apply(b.loose...)
		tx.Apply(c)
		return nil
	})
}

func (tx *Tx) writePack(p pack) error {
	var rows [][]any
	if err := gob.NewDecoder(flate.NewReader(bytes.NewReader(p.values))).Decode(&rows); err != nil {
		return err
	}
	for i, c := range p.changes {
		c.values = rows[i]
	}
	tx.Apply(p.changes...)
	err := tx.flush()
	for _, c := range p.changes {
		c.values = nil
	}
	return err
}
