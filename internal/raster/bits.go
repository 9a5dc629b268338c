package raster

import "encoding/binary"

// bitReader reads from the high bit of each byte down. Past the end it reads zeros.
type bitReader struct {
	data []byte
	at   uint // in bits
}

const peekBits = 57

// peek returns at least the next peekBits, at the top of a word.
func (r *bitReader) peek() uint64 {
	if i := r.at >> 3; i+8 <= uint(len(r.data)) {
		return binary.BigEndian.Uint64(r.data[i:]) << (r.at & 7)
	}
	return r.peekEnd()
}

func (r *bitReader) peekEnd() uint64 {
	var padded [8]byte
	copy(padded[:], r.data[min(r.at>>3, uint(len(r.data))):])
	return binary.BigEndian.Uint64(padded[:]) << (r.at & 7)
}

// left is the number of unread bits. It is negative once too many were read.
func (r *bitReader) left() int { return 8*len(r.data) - int(r.at) }

type bitWriter struct {
	data    []byte
	pending uint32
	count   uint8 // of pending bits
}

func (w *bitWriter) write(c code) {
	w.pending, w.count = w.pending<<c.length|uint32(c.bits), w.count+c.length
	for ; w.count >= 8; w.count -= 8 {
		w.data = append(w.data, byte(w.pending>>(w.count-8)))
	}
}
