package folder_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/export/folder"
	"rohrpost/internal/fault"
	"rohrpost/internal/publish"
)

func TestConformance(t *testing.T) {
	componenttest.Exporter(t, folder.Kind, func(t *testing.T) componenttest.Target {
		dir := t.TempDir()
		return componenttest.Target{Settings: fmt.Sprintf(`{path: %q, name: "{{ title }}", index: json}`, dir), Copies: componenttest.CopiesIn(t, dir)}
	})
}

type fixture struct {
	*testing.T
	component.Exporter

	env      component.Env
	settings string
	out      string
}

func start(t *testing.T, settings string) *fixture {
	env := componenttest.Env(t, componenttest.TargetCatalog(t))
	f := &fixture{T: t, env: env, settings: "{path: out, " + settings + "}", out: filepath.Join(env.Dir, "out")}
	f.restart()
	return f
}

func (f *fixture) restart() { f.Exporter = componenttest.Build(f, folder.Kind, f.settings, f.env) }

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) export(p *component.Parcel) error {
	_, err := f.Export(f.Context(), p)
	return err
}

func (f *fixture) want(names ...string) {
	f.Helper()
	if got := slices.Sorted(maps.Keys(componenttest.Files(f, f.out))); !slices.Equal(got, slices.Sorted(slices.Values(names))) {
		f.Fatalf("the folder holds %q, want %q", got, names)
	}
}

// stage runs an export up to its memo, and then does what happens meanwhile.
func (f *fixture) stage(p *component.Parcel, meanwhile func() error) error {
	save := p.Save
	p.Save = func(ctx context.Context, memo string) error {
		p.Save = save
		return errors.Join(save(ctx, memo), meanwhile())
	}
	return f.export(p)
}

func (f *fixture) crashStaged(p *component.Parcel) {
	_ = f.stage(p, func() error { return errors.New("crash") })
	f.restart()
}

func (f *fixture) staging() string {
	return filepath.Join(f.out, publish.StagingFolder(f.env.Scenario))
}

func (f *fixture) staged() []string {
	names, err := filepath.Glob(filepath.Join(f.staging(), "[^.]*"))
	f.must(err)
	return names
}

func TestNames(t *testing.T) {
	for _, c := range []struct{ settings, title, want string }{
		{``, "x", "scan.txt"},
		{`name: "{{ title }}"`, "RE/27:1", "RE_27_1.txt"},
		{`name: "{{ title }}"`, "CON", "_CON.txt"},
		{`name: "{{ title }}"`, "GmbH.", "GmbH.txt"},
		{`name: "{{ title }}"`, "", "scan.txt"},
		{`name: "{{ title }}"`, strings.Repeat("ü", 99), strings.Repeat("ü", 60) + ".txt"},
		{`name: "2027/{{ title }}/x"`, "..", "2027/_/x.txt"},
		{`name: "2027/{{ title }}/x"`, "", "2027/x.txt"},
		{`subfolder: "{{ title }}"`, `Köln\Einkauf/Q1`, "Köln/Einkauf/Q1/scan.txt"},
		{`subfolder: "{{ title }}"`, "/../../up", "_/_/up/scan.txt"},
		{`subfolder: "{{ title }}"`, `C:\up`, "C_/up/scan.txt"},
	} {
		f := start(t, c.settings)
		receipt, err := f.Export(t.Context(), componenttest.NewParcel(t, c.title, "text"))
		if f.want(c.want); err != nil || receipt["path"] != c.want {
			t.Errorf("%s with %q: receipt %v, error %v", c.settings, c.title, receipt, err)
		}
	}
}

func TestAllFilesShareOneSuffixAndTheIndexNamesThem(t *testing.T) {
	f := start(t, `name: "{{ title }}", index: json`)
	f.must(os.Mkdir(f.out, 0o777))
	f.must(os.WriteFile(filepath.Join(f.out, "A.PDF"), []byte("theirs"), 0o666))
	p := componenttest.NewParcel(t, "a", "text")
	for name, role := range map[string]doc.Role{"b.pdf": doc.Attachment, "c.pdf": doc.Converted, "index.json": doc.Index, "w.png": doc.Working} {
		_, err := p.Doc.AddFile(t.Context(), doc.File{Name: name, Role: role}, doc.Bytes([]byte(name)))
		f.must(err)
	}
	f.must(f.export(p))
	f.want("A.PDF", "a-2.txt", "a-2.pdf", "a-2.2.pdf", "a-2.index.json")

	var index struct{ Files []struct{ Name string } }
	f.must(json.Unmarshal([]byte(componenttest.Files(t, f.out)["a-2.index.json"]), &index))
	if got := fmt.Sprint(index.Files); got != "[{a-2.txt} {a-2.pdf} {a-2.2.pdf}]" {
		t.Errorf("the index lists %s", got)
	}
}

func TestACollectedNameIsFreeAgain(t *testing.T) {
	f := start(t, ``)
	f.must(f.export(componenttest.NewParcel(t, "a", "one")))
	f.must(os.Remove(filepath.Join(f.out, "scan.txt")))
	f.must(f.export(componenttest.NewParcel(t, "a", "two")))
	f.want("scan.txt")
}

func TestANameTakenAfterStaging(t *testing.T) {
	for _, taken := range []string{"scan.txt", "scan.index.json"} {
		f := start(t, `index: json`)
		f.must(f.stage(componenttest.NewParcel(t, "a", "ours"), func() error {
			return os.WriteFile(filepath.Join(f.out, taken), []byte("theirs"), 0o666)
		}))
		f.want(taken, "scan-2.txt", "scan-2.index.json")
		if got := componenttest.Files(t, f.out)[taken]; got != "theirs" || len(f.staged()) > 0 {
			t.Errorf("%s holds %q, and %q is still staged", taken, got, f.staged())
		}
	}
}

func TestAFilterThatMatchesNothingFails(t *testing.T) {
	err := start(t, `files: "*.pdf", index: json`).export(componenttest.NewParcel(t, "a", "text"))
	if fault.ClassOf(err) != fault.ClassPermanent || !strings.Contains(err.Error(), "scan.txt") {
		t.Errorf("got %v", err)
	}
}

func TestACrashBetweenRenamesAfterWhichTheArchiveTakesTheFile(t *testing.T) {
	f, p := start(t, `index: json`), componenttest.NewParcel(t, "a", "text")
	f.crashStaged(p)
	f.must(os.Remove(f.staged()[0]))
	f.must(f.export(p))
	f.want("scan.index.json")
}

func TestASweptStagingFolderMeansDoubt(t *testing.T) {
	f, p := start(t, ``), componenttest.NewParcel(t, "a", "text")
	f.crashStaged(p)
	f.must(os.RemoveAll(f.staging()))
	f.must(f.export(componenttest.NewParcel(t, "b", "a neighbour makes the folder again")))
	if err := f.export(p); fault.ClassOf(err) != fault.ClassInDoubt {
		t.Errorf("got %v", err)
	}
}

func TestAStolenFileIsNeverBelievedPublished(t *testing.T) {
	f, p := start(t, ``), componenttest.NewParcel(t, "a", "text")
	first := f.stage(p, func() error { return os.Remove(f.staged()[0]) })
	if second := f.export(p); fault.ClassOf(first) != fault.ClassInDoubt || fault.ClassOf(second) != fault.ClassInDoubt {
		t.Errorf("got %v, then %v", first, second)
	}
}

func TestWhatACrashBeforeTheMemoLeftIsCleared(t *testing.T) {
	f, p := start(t, ``), componenttest.NewParcel(t, "a", "text")
	f.crashStaged(p)
	p.Memo = ""
	f.must(f.export(p))
	if f.want("scan.txt"); len(f.staged()) > 0 {
		t.Errorf("%q is still staged", f.staged())
	}
}

func TestAFolderThatHasGoneIsNotMadeAgain(t *testing.T) {
	f, staged := start(t, ``), componenttest.NewParcel(t, "a", "staged")
	f.must(f.Exporter.(component.Prober).Probe(t.Context()))
	f.crashStaged(staged)
	f.must(os.Rename(f.out, f.out+".away"))
	for _, err := range []error{f.export(staged), f.export(componenttest.NewParcel(t, "b", "new")), f.Exporter.(component.Prober).Probe(t.Context())} {
		if fault.ClassOf(err) != fault.ClassUnavailable || !strings.Contains(err.Error(), "is missing") {
			t.Errorf("got %v", err)
		}
	}
	f.must(os.Rename(f.out+".away", f.out))
	f.must(f.export(staged))
	f.want("scan.txt")
}

func TestAFolderThatCouldNotBeMadeFailsTheProbe(t *testing.T) {
	env := componenttest.Env(t)
	if err := os.WriteFile(filepath.Join(env.Dir, "taken"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	exporter := componenttest.Build(t, folder.Kind, "taken/out", env)
	if err := exporter.(component.Prober).Probe(t.Context()); !strings.Contains(fmt.Sprint(err), "cannot write") {
		t.Errorf("got %v", err)
	}
}

func TestAFolderElsewhereMustExist(t *testing.T) {
	exporter := componenttest.Build(t, folder.Kind, filepath.Join(t.TempDir(), "share"), componenttest.Env(t))
	if _, err := exporter.Export(t.Context(), componenttest.NewParcel(t, "a", "text")); fault.ClassOf(err) != fault.ClassUnavailable {
		t.Errorf("got %v", err)
	}
}

func TestALaterFileThatIsGoneDoesNotProveTheEarlierOnesPublished(t *testing.T) {
	f, p := start(t, `index: json`), componenttest.NewParcel(t, "a", "text")
	f.crashStaged(p)
	f.must(os.Remove(f.staged()[1]))
	componenttest.WantFault(t, f.export(p), fault.ClassInDoubt, "scan.index.json")
}

func TestAnIndexTooLargeForMemory(t *testing.T) {
	f, content := start(t, `index: {format: clarc, embed: true}`), strings.Repeat("abc", 500_000)
	f.must(f.export(componenttest.NewParcel(t, "a", content)))
	if index := componenttest.Files(t, f.out)["scan.index.xml"]; len(index) < len(content)*4/3 || !strings.HasSuffix(strings.TrimSpace(index), "</ccDocument>") {
		t.Errorf("the index has %d bytes", len(index))
	}
}

func TestWhatWasSplitIsNotSentWithEveryRecord(t *testing.T) {
	for input, want := range map[string][]string{
		"sub/scan.txt #17": {"scan-17.index.json"},
		"Invoice #17":      {"scan.txt", "scan.index.json"},
	} {
		f, p := start(t, `index: json`), componenttest.NewParcel(t, "a", "text")
		p.Doc.Input, p.Doc.Files[0].Spent = input, true
		f.must(f.export(p))
		f.want(want...)
	}
}
