package spec

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// What aliases may multiply a file to.
const (
	maxNodes = 1_000_000
	maxDepth = 100
)

// Parse reads one YAML document. An error comes back as [Faults], with its position.
func Parse(text []byte) (*Node, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, faultAt(1, 1, err.Error())
	}
	source := lines(lineBreak.Split(string(text), -1))
	if i := slices.IndexFunc(source, func(line string) bool { return !utf8.ValidString(line) }); i >= 0 {
		return nil, faultAt(i+1, 1, "this line is not UTF-8; save the file in that encoding")
	}

	var root, second Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err = decoder.Decode(&root); err == nil {
		err = decoder.Decode(&second)
	}
	switch budget := maxNodes; {
	case len(second.Content) > 0 && !isNull(second.Content[0]):
		return nil, faultAt(second.Line, 1, "a second YAML document begins here; remove the ---")
	case err != nil && !errors.Is(err, io.EOF):
		return nil, source.explain(err)
	case len(root.Content) == 0:
		return &Node{Kind: yaml.MappingNode, Line: 1, Column: 1}, nil
	case !fits(&root, &budget, 0):
		return nil, faultAt(1, 1, "an alias refers to itself, or aliases repeat too much")
	}
	if faults := tags(root.Content[0], source.places('!')); faults != nil {
		return nil, faults
	}
	return root.Content[0], nil
}

func faultAt(line, column int, message string) Faults {
	return Faults{{Line: max(1, line), Column: max(1, column), Err: errors.New(message)}}
}

func fits(node *Node, budget *int, depth int) bool {
	if *budget--; *budget < 0 || depth > maxDepth {
		return false
	}
	for _, child := range resolve(node).Content {
		if !fits(child, budget, depth+1) {
			return false
		}
	}
	return true
}

var lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)

// lines are the text of a file, counted as YAML does.
type lines []string

// line counts from 1.
func (source lines) line(number int) string {
	if number < 1 || number > len(source) {
		return ""
	}
	return source[number-1]
}

// explain words a syntax error for someone who does not know YAML by heart.
func (source lines) explain(err error) Faults {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return faultAt(1, 1, err.Error())
	}
	message, line := syntax.Message, source.line(syntax.Mark.Line)
	switch hard := slices.IndexFunc(source, hasHardSpace.MatchString); {
	case hard >= 0 && hard < syntax.Mark.Line:
		return faultAt(hard+1, 1, "this line has a no-break space, as text from a web page can; YAML wants plain spaces")
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		message = "this line is indented with a tab; YAML wants spaces"
	case strings.Contains(line, `\`) && (strings.Contains(message, "escape") || strings.Contains(message, "hexadecimal")):
		message += "; " + backslashAdvice
	case strings.Contains(message, "anchor") || strings.Contains(message, "alphabetic or numeric") || strings.Contains(message, "cannot start any token"):
		message += "; put text that starts with *, &, % or @ in quotes"
	}
	return faultAt(syntax.Mark.Line, syntax.Mark.Column, message)
}

// hasHardSpace finds a no-break space where YAML needs a space.
var hasHardSpace = regexp.MustCompile(`^[ -]*([\pL\pN_.]+:)?\x{a0}`)

const backslashAdvice = `put text with \ in single quotes, as in 'C:\scans'`

// ownTags are YAML's names for the types that it has by itself.
var ownTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!map", "!!seq", "!!merge"}

// tags finds the values that start with !. YAML takes that for a tag and drops it,
// which would leave `when: !paid` always true, and turn `when: ! paid` around. A
// lone ! leaves no trace in the node, so marks says where the text has them.
func tags(node *Node, marks map[place]bool) (faults Faults) {
	marked := node.Style&yaml.TaggedStyle != 0 || node.Kind == yaml.ScalarNode && marks[place{node.Line, node.Column}]
	if own := node.Style&yaml.TaggedStyle != 0 && slices.Contains(ownTags, node.Tag); marked && !own {
		return faultAt(node.Line, node.Column, "put text that starts with ! in quotes")
	}
	for _, child := range node.Content {
		faults = append(faults, tags(child, marks)...)
	}
	return faults
}

type place struct{ line, column int }

func (source lines) places(of rune) map[place]bool {
	found := map[place]bool{}
	for i, line := range source {
		for j, r := range []rune(line) {
			if r == of {
				found[place{i + 1, j + 1}] = true
			}
		}
	}
	return found
}
