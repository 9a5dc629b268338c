package object

import (
	"errors"
	"fmt"
	"io"
)

// File finds the objects of a PDF. An object that cannot be read counts as
// absent and is remembered by [File.Err], so that callers check once, at the end.
type File struct {
	Trailer Dict

	r       *io.SectionReader
	places  map[Ref]place
	objects map[Ref]Value
	packs   map[Ref]map[Ref][]byte // the contents of object streams
	depth   int
	err     error
}

// place is where an object is: at an offset, in an object stream, or nowhere.
type place struct {
	offset int64
	pack   Ref
}

// Err returns the first fault that was met in the file.
func (f *File) Err() error { return f.err }

// Fail records a fault that a caller has found in the file's structure.
func (f *File) Fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// Resolve follows a reference. What is absent is [Null].
func (f *File) Resolve(v Value) Value {
	ref, indirect := v.(Ref)
	switch {
	case v == nil:
		return Null{}
	case !indirect:
		return v
	case f.objects[ref] != nil:
		return f.objects[ref]
	}
	f.objects[ref] = Null{} // ends any cycle
	f.depth++
	defer func() { f.depth-- }()
	loaded, err := f.load(ref)
	if err != nil {
		f.Fail(fmt.Errorf("object %d: %w", ref, err))
		return Null{}
	}
	f.objects[ref] = f.Resolve(loaded)
	return f.objects[ref]
}

// As resolves v, and gives the zero T if it is of another kind.
func As[T Value](f *File, v Value) T {
	t, _ := f.Resolve(v).(T)
	return t
}

// Dict resolves a dictionary, or that of a stream.
func (f *File) Dict(v Value) Dict {
	if s, ok := f.Resolve(v).(Stream); ok {
		return s.Dict
	}
	return As[Dict](f, v)
}

// List resolves an array, or one value that stands for an array of one.
func (f *File) List(v Value) Array {
	switch resolved := f.Resolve(v).(type) {
	case Null:
		return nil
	case Array:
		return resolved
	}
	return Array{v}
}

// Name resolves a name.
func (f *File) Name(v Value) Name { return As[Name](f, v) }

// Int resolves a whole number.
func (f *File) Int(v Value) int { return int(As[Number](f, v)) }

// Numbers resolves an array of numbers.
func (f *File) Numbers(v Value) []float64 {
	var numbers []float64
	for _, element := range As[Array](f, v) {
		numbers = append(numbers, float64(As[Number](f, element)))
	}
	return numbers
}

// Excerpt gathers all that v refers to, with the data of streams, each as edit
// returns it. Pages are left out, and with them the rest of the document. So are
// the objects that the receiver has already, which stand as [Null].
func (f *File) Excerpt(v Value, has []Ref, edit func(Stream) Stream) Excerpt {
	excerpt, had := Excerpt{}, map[Ref]bool{}
	for _, ref := range has {
		had[ref] = true
	}
	for pending := []Value{v}; len(pending) > 0; pending = pending[1:] {
		MapRefs(pending[0], func(ref Ref) Value {
			if had[ref] {
				excerpt[ref] = Null{}
			} else if excerpt[ref] == nil {
				excerpt[ref] = f.detach(ref, edit)
				pending = append(pending, excerpt[ref])
			}
			return ref
		})
	}
	return excerpt
}

func (f *File) detach(ref Ref, edit func(Stream) Stream) Value {
	if kind := f.Name(f.Dict(ref)["Type"]); kind == "Page" || kind == "Pages" || kind == "Catalog" {
		return Null{}
	}
	s, ok := f.Resolve(ref).(Stream)
	if !ok {
		return f.Resolve(ref)
	}
	data, err := s.Bytes()
	f.Fail(err)
	return edit(Stream{Dict: s.Dict, Data: data})
}

func (f *File) load(ref Ref) (Value, error) {
	switch at := f.places[ref]; {
	case f.depth > maxNesting:
		return nil, errors.New("references are nested too deeply")
	case at.pack != 0:
		return f.unpack(at.pack, ref)
	case at.offset != 0:
		number, v, err := f.objectAt(at.offset)
		if err == nil && number != ref {
			err = errors.New("it is not where the file says")
		}
		return v, err
	}
	return Null{}, nil
}

// scanAt calls parse on ever more of the file from offset, until that is enough.
func (f *File) scanAt(offset int64, parse func(*Scanner) error) error {
	const firstWindow, lookAhead = 2 << 10, 32
	if offset < 0 || offset >= f.r.Size() {
		return errors.New("an offset points out of the file")
	}
	for window := int64(firstWindow); ; window *= 4 {
		s := NewScanner(make([]byte, min(window, f.r.Size()-offset)))
		if _, err := f.r.ReadAt(s.data, offset); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := parse(s); int64(len(s.data)) < window || s.at+lookAhead < len(s.data) {
			return err
		}
	}
}

func (f *File) objectAt(offset int64) (number Ref, v Value, err error) {
	var dataStart int64
	err = f.scanAt(offset, func(s *Scanner) (err error) {
		n, numbered := s.whole()
		if _, versioned := s.whole(); !numbered || !versioned || !s.take("obj") {
			return errors.New("no object starts where the file says")
		}
		number = Ref(n)
		if v, err = s.element(0); err == nil && s.take("stream") {
			s.skipLineEnd()
			dataStart = offset + int64(s.at)
		}
		return err
	})
	dict, isDict := v.(Dict)
	if err != nil || !isDict || dataStart == 0 {
		return number, v, err
	}
	length := int64(f.Int(dict["Length"]))
	delete(dict, "Length")
	err = f.scanAt(dataStart+length, func(s *Scanner) error {
		if length < 0 || !s.take("endstream") {
			return errors.New("a stream has the wrong length")
		}
		return nil
	})
	return number, Stream{Dict: dict, stored: io.NewSectionReader(f.r, dataStart, length)}, err
}

// unpack reads an object out of an object stream.
func (f *File) unpack(pack, ref Ref) (Value, error) {
	if f.packs[pack] == nil {
		stream := As[Stream](f, pack)
		data, err := f.ReadAll(stream)
		if err != nil {
			return nil, err
		}
		f.packs[pack] = map[Ref][]byte{}
		index, first := NewScanner(data), f.Int(stream.Dict["First"])
		for range f.Int(stream.Dict["N"]) {
			number, _ := index.whole()
			offset, ok := index.whole()
			if !ok || first < 0 || offset > len(data)-first {
				return nil, errors.New("an object stream has a broken index")
			}
			f.packs[pack][Ref(number)] = data[first+offset:]
		}
	}
	return NewScanner(f.packs[pack][ref]).element(0)
}
