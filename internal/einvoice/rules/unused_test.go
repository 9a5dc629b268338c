package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The tables number their names by counting, so a name too many or too few shows
// as a number that is taken twice or not at all.
func TestTheBansTakeEachOfficialNumberOnce(t *testing.T) {
	for _, c := range []struct {
		prefix string
		table  bans
		last   int
		others string // not in use, a second rule for the same element, or checked elsewhere
	}{
		{"UBL-CR-", ublBans(), 682, "002 120 423 536 631 665 666 673 674"},
		{"CII-SR-", ciiBans(), 448, "003 009 010 014 029..031 039 040 046 047 069 072 090 119 137 193 211 253 334 343 374 383 387 403 410 439..441"},
		{"CII-DT-", ciiBans(), 104, "010..014 033 037 085 097 099 100"},
	} {
		names, others := map[string][]string{}, newList("", c.others)
		for _, byName := range []map[string][]ban{c.table.elements, c.table.attributes} {
			for name, all := range byName {
				for _, b := range all {
					if !slices.Contains(names[b.rule], name) {
						names[b.rule] = append(names[b.rule], name)
					}
				}
			}
		}
		for n := 1; n <= c.last; n++ {
			number := fmt.Sprintf("%03d", n)
			if got := names[c.prefix+number]; len(got) > 1 || (len(got) == 0) != others.has(number) {
				t.Errorf("%s%s bans [%s]", c.prefix, number, strings.Join(got, " "))
			}
		}
	}
}
