// Package folder is the hot folder: it takes the files that scanners and other
// programs put into a folder.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/publish"
	"rohrpost/internal/spec"
)

// Kind declares the source.
var Kind = component.Declare(component.About{
	Name: "folder",
	Doc: "Takes the files that are put into a folder. A file is taken once it has stopped changing and is " +
		"complete, and is removed only after it was stored.",
	Example: "{path: in, index: json, settle: 5s}",
}, New)

// Config is the settings of a hot folder. [spec.Defaults] gives their defaults.
type Config struct {
	Path       spec.Path     `yaml:"path" required:"true" shorthand:"true" doc:"The folder. It must exist."`
	Index      string        `yaml:"index" default:"none" enum:"none,json,xml,csv,clarc" doc:"The kind of index file that comes with each document: x.pdf waits for x.json, x.pdf.json or x.index.json. With clarc, a file waits for CLARC Document XML that names it."`
	Settle     time.Duration `yaml:"settle" default:"5s" doc:"How long a file must stay unchanged before it is taken."`
	GiveUp     time.Duration `yaml:"give_up" default:"10m" doc:"How long a file may stay empty, cut off or without its partner before it becomes a failed document."`
	Poll       time.Duration `yaml:"poll" default:"2s" doc:"How often the folder is listed, whatever the operating system reports."`
	Events     bool          `yaml:"events" default:"true" doc:"Also listen to the operating system, to see new files at once."`
	Subfolders bool          `yaml:"subfolders" default:"true" doc:"Take files from subfolders too."`
	Batches    bool          `yaml:"batches" doc:"Make one batch of each subfolder, once all its files have settled."`
	Ignore     []string      `yaml:"ignore" doc:"Patterns of further file and folder names to leave alone, such as *.log."`
	Require    []string      `yaml:"require" doc:"Files below the folder that must exist, such as nas/.mounted. They tell a share that is not mounted from an empty one."`
	Done       spec.Path     `yaml:"done" doc:"A folder to move taken files to. Without it they are deleted."`
	Priority   doc.Priority  `yaml:"priority" default:"normal" doc:"The priority of the documents: low, normal, high or urgent."`
	Hold       bool          `yaml:"hold" doc:"Hold the documents until a person releases them."`
}

type source struct {
	Config

	root       string
	ownStaging string // what the scenario's own exports leave in a folder
	limits     doc.Limits
	log        *slog.Logger
	open       func(path string, local bool) (*os.File, error)
}

// New makes a hot folder. Of env it needs only Scenario, Limits and Log.
func New(config Config, env component.Env) (component.Source, error) {
	var faults spec.Faults
	config.Ignore = slices.Clone(config.Ignore)
	for i, pattern := range config.Ignore {
		config.Ignore[i] = strings.ToLower(pattern)
		if _, err := path.Match(pattern, ""); err != nil {
			faults.Add(fmt.Errorf("%q is not a file pattern; write it like *.log", pattern), "ignore", strconv.Itoa(i))
		}
	}
	root := filepath.Clean(string(config.Path))
	if below, err := filepath.Rel(root, env.Dir); env.Dir != "" && err == nil && filepath.IsLocal(below) {
		faults.Add(errors.New("this folder holds the configuration, which would be taken and deleted with all else; name a folder of its own, such as in"), "path")
	}
	if config.Done != "" {
		if config.Done = spec.Path(filepath.Clean(string(config.Done))); string(config.Done) == root {
			faults.Add(errors.New("this is the hot folder itself; name another folder"), "done")
		}
	}
	if config.Poll <= 0 {
		faults.Add(errors.New("the folder must be polled; write a time like 2s"), "poll")
	}
	if config.Batches && !config.Subfolders {
		faults.Add(errors.New("batches are made of subfolders; remove subfolders: false"), "batches")
	}
	return &source{
		Config: config, root: root, ownStaging: publish.StagingFolder(env.Scenario),
		limits: env.Limits, log: env.Log, open: openFinished,
	}, faults.Err()
}

// Probe implements [component.Prober].
func (s *source) Probe(context.Context) error {
	if err := s.present(); err != nil {
		return err
	}
	if err := mayTakeFrom(s.root); err != nil {
		return fmt.Errorf("files cannot be read and removed in %s: %w", s.root, err)
	}
	return nil
}

// TakesFrom implements [component.Taker].
func (s *source) TakesFrom(dir string) bool {
	below, err := filepath.Rel(s.root, dir)
	return err == nil && (below == "." || s.Subfolders && filepath.IsLocal(below))
}

// present says what is missing of the folder and the shares in it.
func (s *source) present() error {
	switch info, err := os.Stat(s.root); {
	case errors.Is(err, fs.ErrNotExist):
		return publish.Missing(s.root)
	case err != nil:
		return fault.Unavailable(err, 0)
	case !info.IsDir():
		return fault.Unavailable(fmt.Errorf("%s is not a folder", s.root), 0)
	}
	for _, name := range s.Require {
		if _, err := os.Stat(s.abs(name)); err != nil {
			return fault.Unavailable(fmt.Errorf("a share in %s seems not to be mounted: %w", s.root, err), 0)
		}
	}
	return nil
}

// abs turns a slash-separated path below the folder into one of this machine.
func (s *source) abs(name string) string { return filepath.Join(s.root, filepath.FromSlash(name)) }
