// Package folder exports documents into a folder of this machine or a mounted share.
package folder

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/durable"
	"rohrpost/internal/fault"
	"rohrpost/internal/payload"
	"rohrpost/internal/publish"
	"rohrpost/internal/spec"
)

// Kind declares the target.
var Kind = component.Declare(component.About{
	Name: "folder",
	Doc: "Writes a document's files into a folder, exactly once. Each file appears whole, the index " +
		"last, and no file is ever overwritten.",
	Example: `{path: out, name: "{{ id }}", files: "*.pdf", index: json}`,
}, New)

// Config is the settings of a folder export. [spec.Defaults] gives their defaults.
type Config struct {
	Path spec.Path `yaml:"path" required:"true" shorthand:"true" doc:"The folder. One below the configuration's own folder is made on first use; any other must exist."`
	payload.Config
}

// usedSpace remembers the folders that were exported to.
const usedSpace = "folder_export"

type exporter struct {
	root      string
	packer    *payload.Packer
	publisher *publish.Publisher
	ours      bool // root lies below the configuration's folder
	memory    component.Memory
	log       *slog.Logger

	mu   sync.Mutex
	used bool
}

// New makes a folder export. Without env.Memory, the folder must exist.
func New(config Config, env component.Env) (component.Exporter, error) {
	packer, err := payload.New(config.Config, env)
	root := filepath.Clean(string(config.Path))
	below, _ := filepath.Rel(env.Dir, root) // "" if it is on another drive
	return &exporter{
		root: root, packer: packer, publisher: publish.New(publish.Local(root), env.Scenario),
		ours: env.Memory != nil && filepath.IsLocal(below), memory: env.Memory, log: env.Log,
	}, err
}

// Export implements [component.Exporter].
func (e *exporter) Export(ctx context.Context, p *component.Parcel) (doc.Receipt, error) {
	load, err := e.packer.Pack(ctx, p.Doc)
	if err != nil {
		return nil, err
	}
	if err := e.makeOnFirstUse(ctx); err != nil {
		return nil, fault.Unavailable(err, 0)
	}
	return e.publisher.Publish(ctx, p, load)
}

// makeOnFirstUse spares a new user the mkdir. A folder that was there and is gone
// is not made again: it may be a share, and files would pile up in its place.
func (e *exporter) makeOnFirstUse(ctx context.Context) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.used {
		return nil
	}
	first, err := e.mayMake(ctx)
	if first {
		if err = os.MkdirAll(e.root, 0o777); err == nil {
			err = errors.Join(durable.SyncDir(filepath.Dir(e.root)), e.memory.Put(ctx, usedSpace, e.root, "used"))
		}
	}
	e.used = err == nil
	return err
}

func (e *exporter) mayMake(ctx context.Context) (bool, error) {
	if !e.ours {
		return false, nil
	}
	used, err := e.memory.Get(ctx, usedSpace, e.root)
	return err == nil && used == "", err
}

// Probe implements [component.Prober].
func (e *exporter) Probe(ctx context.Context) error {
	if _, err := os.Stat(e.root); errors.Is(err, fs.ErrNotExist) {
		if may, err := e.mayMake(ctx); !may {
			return cmp.Or(err, publish.Missing(e.root))
		}
		e.log.Info("an export folder will be made on first use", "folder", e.root)
	}
	return durable.Writable(e.root)
}
