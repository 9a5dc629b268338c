// Package s3 exports documents into a bucket of Amazon S3 or a store that speaks its protocol.
package s3

import (
	"sync/atomic"

	"rohrpost/internal/bucket"
	"rohrpost/internal/component"
	"rohrpost/internal/dispatch"
	"rohrpost/internal/payload"
	"rohrpost/internal/spec"
)

// Kind declares the target.
var Kind = component.Declare(component.About{
	Name: "s3",
	Doc: "Stores a document's files as objects in an S3 bucket, exactly once. The index comes last, and " +
		"no object is ever overwritten.",
	Example: `{endpoint: "https://s3.example.org", bucket: archive, prefix: invoices, access_key: rohrpost, secret_key: secret, index: json}`,
}, newExporter)

type payloadConfig = payload.Config

type config struct {
	bucket.Config
	StorageClass string `yaml:"storage_class" doc:"The storage class, such as STANDARD_IA."`
	Collected    bool   `yaml:"collected" doc:"Another program removes the objects. A delivery that was interrupted and cannot be found is then in doubt, and is not repeated."`
	payloadConfig
	dispatch.Limits
}

type exporter struct {
	*bucket.Bucket

	storageClass string
	collected    bool
	packer       *payload.Packer
	gate         *dispatch.Gate
	held         heldNames
	// strict is set once the store has shown that it heeds the condition of a PUT.
	strict, tested atomic.Bool
}

func newExporter(c config, env component.Env) (component.Exporter, error) {
	var faults spec.Faults
	var err error
	e := &exporter{storageClass: c.StorageClass, collected: c.Collected, gate: dispatch.NewGate(c.Concurrency)}
	e.held.holders = map[string]*delivery{}
	e.Bucket, err = bucket.Open(c.Config, c.Limits)
	faults.Add(err)
	e.packer, err = payload.New(c.payloadConfig, env)
	faults.Add(err)
	return e, faults.Err()
}
