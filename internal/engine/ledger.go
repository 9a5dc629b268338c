package engine

import (
	"context"
	"iter"

	"rohrpost/internal/store"
)

// ledger is what a flow needs of the world beyond its own document. A worker's is
// the store; a dry run has one of its own.
type ledger interface {
	// branch keeps new documents, together with the flow's own as it is once they
	// have all been yielded.
	branch(ctx context.Context, f *flow, others iter.Seq2[*store.Record, error]) error
	// batchSize counts the documents in the flow's batch.
	batchSize(ctx context.Context, f *flow) (int, error)
	// join puts the document into the open batch for a key. It may stop it.
	join(ctx context.Context, f *flow, key string) error
	// gather stops the document if it has to wait for its batch.
	gather(ctx context.Context, f *flow) error
}

// commit makes the document's files durable, then its record.
func (w *Worker) commit(ctx context.Context, f *flow) error {
	return w.commitWith(ctx, f, store.Bulk{})
}

func (w *Worker) commitWith(ctx context.Context, f *flow, others store.Bulk) error {
	if err := writerOf(f.Record).Sync(ctx); err != nil {
		return abandon(err)
	}
	own, err := store.Prepare(f.Record)
	if err != nil {
		return abandon(err)
	}
	return abandon(w.patiently(ctx, func(ctx context.Context) error { return w.store.Commit(ctx, own, others) }))
}

func (w *Worker) branch(ctx context.Context, f *flow, others iter.Seq2[*store.Record, error]) error {
	var bulk store.Bulk
	for r, err := range others {
		if err == nil {
			err = bulk.Add(r)
		}
		if err != nil {
			return err
		}
	}
	if bulk.IsEmpty() {
		return nil
	}
	return w.commitWith(ctx, f, bulk)
}

func (w *Worker) batchSize(ctx context.Context, f *flow) (int, error) {
	if !f.Grouped {
		return 1, nil
	}
	size, err := w.store.BatchSize(ctx, f.Batch)
	return size, abandon(err)
}
