// Package config turns the YAML file and the list of components into an
// immutable, compiled plan, and reports every fault in it at once.
package config

import (
	"time"

	"rohrpost/internal/alert"
	"rohrpost/internal/bucket"
	"rohrpost/internal/doc"
	"rohrpost/internal/locale"
	"rohrpost/internal/spec"
)

// Settings are the keys at the top of the file that concern the installation.
type Settings struct {
	Data     spec.Path      `yaml:"data" default:"data" doc:"The folder for the SQLite database and the documents' files."`
	Database spec.Secret    `yaml:"database" doc:"A PostgreSQL URL, in place of SQLite, for several instances. They then share the data folder, or use blobs."`
	Workers  int            `yaml:"workers" min:"1" doc:"How many jobs of each scenario an instance works on at once. By default twice its cores, and at least 4."`
	Blobs    *bucket.Config `yaml:"blobs" doc:"An S3 bucket for the documents' files, in place of the data folder, which then only holds copies."`
	Alerts   *alert.Config  `yaml:"alerts" doc:"Who is told of failed documents, of sources and targets that do not work, and of a disk that is filling up."`
	Limits   doc.Limits     `yaml:"limits" doc:"What one piece of input may cost."`

	Server
}

// root is the whole file. Its parts are decoded one by one, so that a fault in
// one hides none in another.
type root struct {
	Settings

	Locale    locale.Locale        `yaml:"locale" doc:"How people write numbers and dates, such as de or en-US, for scenarios that do not say. Without one, an ambiguous value goes to a person."`
	Catalogs  spec.Map[*spec.Node] `yaml:"catalogs" doc:"The catalogs, by name. The catalog invoice is built in."`
	Scenarios spec.Map[*spec.Node] `yaml:"scenarios" doc:"The scenarios, by name."`
}

type catalogConfig struct {
	Base string `yaml:"base" doc:"A catalog whose fields, tables and rows this one starts with. A catalog can extend the built-in one of its own name."`

	doc.Layout

	Rows spec.Map[[]spec.Map[string]] `yaml:"rows" doc:"Rows to add after reading, by table: each row maps columns to expressions."`
}

type scenarioConfig struct {
	Sources        []*spec.Node  `yaml:"sources" doc:"Where documents come from, beside the web service."`
	Catalog        string        `yaml:"catalog" doc:"The catalog that documents are read into."`
	Locale         locale.Locale `yaml:"locale" doc:"How people write numbers and dates in this scenario's documents."`
	Read           []*spec.Node  `yaml:"read" doc:"The readers, in order."`
	SwitchScenario string        `yaml:"switch_scenario" doc:"An expression that names the scenario which should read the document afresh, or gives nil."`
	SwitchCatalog  string        `yaml:"switch_catalog" doc:"An expression that names the catalog to read the document into instead, or gives nil."`
	Batch          batchConfig   `yaml:"batch" doc:"How documents are grouped, and whether they wait for each other."`
	Steps          []*spec.Node  `yaml:"steps" doc:"The steps, in order. A converter can be a step too."`
	BeforeExport   []*spec.Node  `yaml:"before_export" doc:"Steps whose changes feed this export only."`
	Convert        []*spec.Node  `yaml:"convert" doc:"The converters, in order."`
	Export         []*spec.Node  `yaml:"export" doc:"The targets, in order. With none, results wait until they are fetched."`
	AfterExport    []*spec.Node  `yaml:"after_export" doc:"Steps that run once after the export, and cannot undo it."`
	Retry          Retry         `yaml:"retry" doc:"What happens after a passing error."`
	Keep           time.Duration `yaml:"keep" default:"30d" doc:"How long a finished document's files are kept; 0s keeps none. Its history stays."`
}

// DefaultKeep is how long files are kept where no scenario says.
func DefaultKeep() time.Duration { return spec.Defaults[scenarioConfig]().Keep }

// Retry is the back-off after a passing error.
type Retry struct {
	Attempts int           `yaml:"attempts" default:"5" min:"1" doc:"How often a document is tried before it fails."`
	Delay    time.Duration `yaml:"delay" default:"1m" doc:"The wait after the first attempt. It doubles each time."`
	MaxDelay time.Duration `yaml:"max_delay" default:"1h" doc:"The longest wait."`
}

// After returns the wait after so many attempts.
func (r Retry) After(attempts int) time.Duration {
	wait := r.Delay
	for i := 1; i < attempts && wait < r.MaxDelay; i++ {
		wait *= 2
	}
	return max(r.Delay, min(wait, r.MaxDelay))
}

type batchConfig struct {
	By       string        `yaml:"by" doc:"An expression, worked out after reading. Documents with the same value form a batch; an empty value stays apart."`
	Size     int           `yaml:"size" min:"1" doc:"A batch is complete with this many documents."`
	Wait     time.Duration `yaml:"wait" doc:"A batch is complete this long after its first document. Until it is complete, none of it is exported."`
	Together bool          `yaml:"together" doc:"Export a batch's documents only when all of them are ready."`
	Merge    *mergeConfig  `yaml:"merge" doc:"Make one document of the members that have the same key, once all are ready."`
}

type mergeConfig struct {
	By    string   `yaml:"by" required:"true" shorthand:"true" doc:"An expression for the key. A document with an empty key stays apart."`
	Sum   []string `yaml:"sum" doc:"Header fields that are added up."`
	First []string `yaml:"first" doc:"Header fields that keep the first member's value. Any other field on which members disagree goes to a person."`
}

// entryConfig is what any entry of a list may say beside its component.
type entryConfig struct {
	Name string `yaml:"name" doc:"What the history and the monitor call it. A target's checkpoints and receipts go by this name. By default it is the component's."`
	When string `yaml:"when" doc:"A condition. The entry is passed over for a document where it does not hold."`
}
