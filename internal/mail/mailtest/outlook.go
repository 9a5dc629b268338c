package mailtest

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"
)

var le = binary.LittleEndian

// Wide returns text in UTF-16.
func Wide(text string) string {
	wide, _ := binary.Append(nil, le, utf16.Encode([]rune(text))) // numbers always encode
	return string(wide)
}

func number(n int) string { return string(le.AppendUint32(nil, uint32(n))) }

// Attribute returns one of winmail.dat: of the message at level 1, and of an attachment at 2.
func Attribute(level byte, id int, value string) string {
	return string([]byte{level}) + number(id) + number(len(value)) + value + "\x00\x00"
}

// Winmail returns a winmail.dat with a body and one file, whose long name follows a named property.
func Winmail(body, name, content string) string {
	counted := func(value string) string { return number(len(value)) + value + "\x00\x00\x00"[:-len(value)&3] }
	named := number(0x8000000b) + strings.Repeat("g", 16) + number(1) + counted(Wide("x\x00")) + number(1)
	return "\x78\x9f\x3e\x22\x01\x00" + Attribute(1, 0x69007, number(1252)+number(0)) + Attribute(1, 0x2800c, body+"\x00") +
		Attribute(2, 0x69002, strings.Repeat("\x00", 14)) + Attribute(2, 0x18010, "SHORT~1.DAT\x00") + Attribute(2, 0x6800f, content) +
		Attribute(2, 0x69005, number(2)+named+number(0x3707001f)+number(1)+counted(Wide(name+"\x00")))
}

// Compound returns a small compound file, as a .msg is, with the streams at their
// slash-separated paths. Each must be shorter than 4096 bytes.
func Compound(streams map[string]string) string {
	const sector, miniSector, none, end = 4096, 64, -1, -2
	type entry struct {
		name                            string
		kind, sibling, child, at, bytes int
	}
	entries, places := []*entry{{"Root Entry", 5, none, none, 0, 0}}, map[string]int{"": 0}
	var mini, miniTable, directory string
	chain := func(first, length int) (table string) {
		for i := 1; i < length; i++ {
			table += number(first + i)
		}
		return table + number(end)
	}
	pad := func(data string, size int) string { return data + strings.Repeat("\x00", -len(data)&(size-1)) }
	for _, path := range slices.Sorted(maps.Keys(streams)) {
		above := ""
		for name := range strings.SplitSeq(path, "/") {
			if parent := entries[places[above]]; places[above+"/"+name] == 0 {
				entries = append(entries, &entry{name, 1, parent.child, none, 0, 0})
				parent.child, places[above+"/"+name] = len(entries)-1, len(entries)-1
			}
			above += "/" + name
		}
		e, content := entries[places[above]], pad(streams[path]+"\x00", miniSector)
		e.kind, e.at, e.bytes = 2, len(mini)/miniSector, len(streams[path])
		mini, miniTable = mini+content, miniTable+chain(e.at, len(content)/miniSector)
	}
	const directoryAt = 2 // after the two tables
	directorySectors := (len(entries)*128 + sector - 1) / sector
	entries[0].at, entries[0].bytes, mini = directoryAt+directorySectors, len(mini), pad(mini, sector)
	for _, e := range entries {
		directory += pad(Wide(e.name), 64) + string([]byte{byte(2*len(e.name) + 2), 0, byte(e.kind), 1}) + number(none) + number(e.sibling) + number(e.child) +
			strings.Repeat("\x00", 36) + number(e.at) + number(e.bytes) + number(0)
	}
	header := pad("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"+strings.Repeat("\x00", 16)+"\x3e\x00\x04\x00\xfe\xff\x0c\x00\x06", 8) + number(directorySectors) + number(1) +
		number(directoryAt) + number(0) + number(sector) + number(1) + number(1) + number(end) + number(0) + number(0)
	table := number(end) + number(end) + chain(directoryAt, directorySectors) + chain(entries[0].at, len(mini)/sector)
	return pad(header, sector) + pad(table, sector) + pad(miniTable, sector) + pad(directory, sector) + mini
}

// Outlook returns a .msg with a file, a link in place of another, and an attached
// message that has the file inner.pdf.
func Outlook(content string) string {
	const first, second, third = "__attach_version1.0_#00000000/", "__attach_version1.0_#00000001/", "__attach_version1.0_#00000002/"
	const inner = second + "__substg1.0_3701000D/"
	return Compound(map[string]string{
		"__properties_version1.0": strings.Repeat("\x00", 32) + number(0x3ff10003) + number(0) + number(0x419) + number(0),
		"__substg1.0_0037001E":    "\xd1\xf7\xe5\xf2", "__substg1.0_0C1A001F": Wide("Clerk"), "__substg1.0_0C1F001F": Wide("/O=EXCHANGE/CN=CLERK"),
		"__substg1.0_5D01001F":         Wide("clerk@example.com"),
		"__substg1.0_10090102":         "\x2d\x00\x00\x00\x2b\x00\x00\x00LZFu\x00\x00\x00\x00" + "\x01\x00\x0a {\\*\\x}" + "\x00Gr\\'fc\\u" + "\x00223?e}  ",
		first + "__substg1.0_3707001F": Wide("März.pdf"), first + "__substg1.0_37010102": content,
		second + "__substg1.0_3001001F": Wide("Fwd"), inner + "__substg1.0_0037001F": Wide("Inner"), inner + "__substg1.0_0065001F": Wide("billing@supplier.example"),
		inner + first + "__substg1.0_3707001F": Wide("inner.pdf"), inner + first + "__substg1.0_37010102": content,
		third + "__substg1.0_3707001F": Wide("cloud.pdf"),
	})
}
