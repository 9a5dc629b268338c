package raster

const (
	quickBits      = 11
	longestHuffman = 16
	longestEntry   = longestHuffman + 15
)

// entry is a decoded symbol together with the value that follows it.
type entry struct {
	value  int16
	zeros  uint8 // coefficients to skip; a whole block's for the end of the block
	length uint8 // of the symbol and the value, in bits
}

type huffman struct {
	quick   [1 << quickBits]entry // by the next bits, where those are enough
	counts  [longestHuffman]byte  // of the codes of each length
	symbols []byte
}

// newHuffman reads a table from the start of data. It returns nil if that is cut short.
func newHuffman(data []byte) (h *huffman, rest []byte) {
	h = &huffman{}
	total := copy(h.counts[:], data)
	for _, count := range h.counts {
		total += int(count)
	}
	if total > len(data) || total < longestHuffman {
		return nil, nil
	}
	h.symbols = data[longestHuffman:total]
	for bits := range uint64(len(h.quick)) {
		if e := h.search(bits << (64 - quickBits)); e.length <= quickBits {
			h.quick[bits] = e
		}
	}
	return h, data[total:]
}

// search decodes the symbol at the top of bits. Its length is 0 if there is none.
func (h *huffman) search(bits uint64) entry {
	var first, index uint64 // the first code of this length, and its symbol's place
	for i, count := range h.counts {
		length := uint8(i + 1)
		if offset := bits>>(64-length) - first; offset < uint64(count) {
			symbol := h.symbols[index+offset]
			e, size := entry{zeros: symbol >> 4}, symbol&15
			value := int32(bits << length >> (64 - size))
			if size > 0 && value>>(size-1) == 0 {
				value -= 1<<size - 1
			}
			if size == 0 && e.zeros != 15 {
				e.zeros = blockSize
			}
			e.value, e.length = int16(value), length+size
			return e
		}
		first, index = (first+uint64(count))<<1, index+uint64(count)
	}
	return entry{}
}
