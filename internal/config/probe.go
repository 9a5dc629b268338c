package config

import (
	"context"
	"crypto/tls"
	"sync"
	"time"

	"rohrpost/internal/blob"
	"rohrpost/internal/component"
	"rohrpost/internal/durable"
)

const probeTime = 30 * time.Second

// probe tries the surroundings of the installation, and of all components at once.
func (c *compiler) probe(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	var wg sync.WaitGroup
	errs := make([]error, len(c.plan.parts))
	for i, p := range c.plan.parts {
		if prober, ok := p.component.(component.Prober); ok {
			wg.Go(func() { errs[i] = prober.Probe(ctx) })
		}
	}
	if c.file.Sound() == nil {
		c.probeSettings(ctx)
	}
	wg.Wait()
	for i, err := range errs {
		c.fail(c.plan.parts[i].path, err)
	}
}

func (c *compiler) probeSettings(ctx context.Context) {
	c.fail(path{"data"}, durable.Writable(string(c.file.Data)))
	if files := c.file.TLS; files != nil {
		_, err := tls.LoadX509KeyPair(string(files.Cert), string(files.Key))
		c.fail(path{"tls"}, err)
	}
	if c.file.Blobs != nil {
		c.fail(path{"blobs"}, blob.ProbeBucket(ctx, *c.file.Blobs))
	}
}
