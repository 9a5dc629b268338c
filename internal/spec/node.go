package spec

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v4"
)

func resolve(node *Node) *Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *Node) bool {
	return node == nil || resolve(node).Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// Pairs yields the keys and values of a mapping, those merged in with << last,
// and nothing for any other node.
func Pairs(node *Node) iter.Seq2[*Node, *Node] {
	return func(yield func(*Node, *Node) bool) {
		for pair := range slices.Chunk(flatten(node), 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

func flatten(node *Node) []*Node {
	if node == nil || resolve(node).Kind != yaml.MappingNode {
		return nil
	}
	var own, merged []*Node
	seen := map[string]bool{}
	for content := resolve(node).Content; len(content) >= 2; content = content[2:] {
		switch key, value := content[0], resolve(content[1]); {
		case key.Value != "<<":
			own, seen[key.Value] = append(own, key, value), true
		case value.Kind == yaml.SequenceNode:
			for _, item := range value.Content {
				merged = append(merged, flatten(item)...)
			}
		default:
			merged = append(merged, flatten(value)...)
		}
	}
	for ; len(merged) >= 2; merged = merged[2:] {
		if !seen[merged[0].Value] {
			own, seen[merged[0].Value] = append(own, merged[:2]...), true
		}
	}
	return own
}
