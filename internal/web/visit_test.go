package web

import (
	"strings"
	"testing"
)

func FuzzOwnPage(f *testing.F) {
	for _, seed := range []string{"/verify?batch=1#x", "//example.com", `/\example.com`, "https://example.com/", "/%2f/example.com", "/\t/example.com", "//@/x", "%2f"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		// A browser takes a backslash for a slash, and drops tabs and line breaks.
		page := strings.NewReplacer(`\`, "/", "\t", "", "\r", "", "\n", "").Replace(ownPage(address))
		if !strings.HasPrefix(page, "/") || strings.HasPrefix(page, "//") {
			t.Errorf("%q leads to %q", address, page)
		}
	})
}
