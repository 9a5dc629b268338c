package config

import (
	"maps"
	"strings"
	"testing"
)

func TestEnvironmentFile(t *testing.T) {
	got, err := parseEnvironment([]byte("\ufeff# note\r\nA=p#$x\\n=\r\n\r\n B = \" b \" \nC='it's'\nD=\"d\nE="))
	want := map[string]string{"A": `p#$x\n=`, "B": " b ", "C": "it's", "D": `"d`, "E": ""}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := parseEnvironment([]byte("A=1\nB: hunter2")); err == nil || err.Error() != "line 2 is not like NAME=value" {
		t.Errorf("got %v", err)
	}
}

func FuzzEnvironmentFile(f *testing.F) {
	f.Add(`a"b' #=c `)
	f.Fuzz(func(t *testing.T, value string) {
		got, err := parseEnvironment([]byte(`A="` + value + `"`))
		if !strings.Contains(value, "\n") && (err != nil || got["A"] != value) {
			t.Errorf("%q became %q, %v", value, got["A"], err)
		}
	})
}
