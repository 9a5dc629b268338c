package traineddata_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"rohrpost/internal/ocr/ocrtest"
	"rohrpost/internal/ocr/traineddata"
)

func TestGerman(t *testing.T) {
	german := ocrtest.Language(t, "deu")
	for character, want := range map[rune]bool{' ': true, 'ß': true, '€': true, traineddata.Blank: true, '§': false} {
		if slices.Contains(german.Alphabet, character) != want {
			t.Errorf("%q in the alphabet: want %t", character, want)
		}
	}
	for word, want := range map[string]bool{"Rechnung": true, "für": true, "Rechnunq": false, "Rechnu": false, "": false, "日": false} {
		if german.Words.Has(word) != want {
			t.Errorf("%q in the word list: want %t", word, want)
		}
	}
}

func TestACutFileIsRefused(t *testing.T) {
	data := ocrtest.Data(t, "deu")
	for _, size := range []int{0, 3, 100, 5000, len(data) / 2} {
		if _, err := traineddata.Parse(data[:size]); err == nil || errors.Is(err, traineddata.ErrUnsupported) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func TestAnUnknownLayerIsLeftToTesseract(t *testing.T) {
	data := bytes.Replace(ocrtest.Data(t, "deu"), []byte("Maxpool"), []byte("Minpool"), 1)
	if _, err := traineddata.Parse(data); !errors.Is(err, traineddata.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

// FuzzParse starts from a file of a few hundred bytes that has every part.
func FuzzParse(f *testing.F) {
	const parts, network, words, characters, recoder = 23, 17, 19, 21, 22
	pack := func(values ...any) (data []byte) {
		for _, v := range values {
			if text, ok := v.(string); ok {
				data, v = binary.LittleEndian.AppendUint32(data, uint32(len(text))), []byte(text)
			}
			data, _ = binary.Append(data, binary.LittleEndian, v)
		}
		return data
	}
	layer := func(kind string, rest ...any) []byte {
		return pack(uint8(0), kind, uint16(0), []int32{0, 1, 2, 0}, "", pack(rest...))
	}
	matrix := pack(uint8(1), []int32{1, 2}, []byte{0, 5, 6}, int32(1), 0.5)
	content := map[int][]byte{
		network: layer("Series", int32(3), layer("Input", []int32{1, 36, 0, 1, 0}), layer("LSTM", int32(2), matrix, matrix, matrix, matrix), layer("Softmax", matrix)),
		words:   pack(uint16(42), []int32{2, 1}, uint64(0b101_01)), characters: []byte("2\nNULL 0\na 3\n"),
		recoder: pack(int32(2), uint8(1), []int32{1, 0}, uint8(1), []int32{1, 1}),
	}
	var body []byte
	offsets := slices.Repeat([]int64{-1}, parts)
	for _, part := range []int{network, words, characters, recoder} {
		offsets[part], body = int64(4+8*parts+len(body)), append(body, content[part]...)
	}
	seed := pack(int32(parts), offsets, body)
	if language, err := traineddata.Parse(seed); err != nil || !language.Words.Has("a") {
		f.Fatalf("the seed is not read: %v", err)
	}
	f.Add(seed)
	f.Fuzz(func(_ *testing.T, data []byte) {
		language, err := traineddata.Parse(data)
		if err != nil {
			return
		}
		language.Words.Has("aa")
		for _, layer := range language.Network.Layers {
			for _, m := range layer.Matrices {
				m.Row(len(m.Scales) - 1)
			}
		}
	})
}
