package s3

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"

	"github.com/minio/minio-go/v7"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/payload"
)

const (
	// keyMetadata marks an object with its delivery, by which a later attempt knows it.
	keyMetadata = "Rohrpost-Key"
	// Each suffix that is tried costs a request, so past these they grow by leaps.
	countedChoices = 10
	maxChoice      = 1 << 30
	maxClashes     = 20
	maxTestSize    = 1 << 20
	// Only a single PUT can be conditional, and this is the most that one takes.
	maxSinglePut = 5 << 30
)

var errTaken = errors.New("others keep taking the names that were chosen")

// delivery is one call of Export.
type delivery struct {
	*exporter

	parcel *component.Parcel
	load   *payload.Payload
	names  []string // their JSON is the memo
	next   int      // the first that is not stored
	holds  []string // see [heldNames]
}

// Export implements [component.Exporter].
func (e *exporter) Export(ctx context.Context, p *component.Parcel) (doc.Receipt, error) {
	load, err := e.packer.Pack(ctx, p.Doc)
	if err != nil {
		return nil, err
	}
	d := &delivery{exporter: e, parcel: p, load: load}
	if err := d.run(ctx); err != nil {
		return nil, err
	}
	return doc.Receipt{"bucket": e.Name, "path": e.Prefix + d.names[0]}, nil
}

func (d *delivery) run(ctx context.Context) error {
	defer d.held.release(d)
	admitted := func(step func(context.Context) error) error {
		return d.gate.Do(ctx, func() error { return d.Classify(step(ctx)) })
	}
	// Where the store guards the names, they can wait for their turn after the commit,
	// which many deliveries then share.
	if d.parcel.Memo == "" && d.strict.Load() {
		if err := admitted(d.choose); err != nil {
			return err
		}
		if err := d.commit(ctx); err != nil {
			return err
		}
	}
	return admitted(d.finish)
}

// finish goes on from wherever the delivery has got to.
func (d *delivery) finish(ctx context.Context) (err error) {
	switch {
	case d.names != nil:
	case d.parcel.Memo == "":
		err = d.chooseAndCommit(ctx)
	default:
		err = d.resume(ctx)
	}
	for clashes := 0; err == nil; clashes++ {
		if err = d.store(ctx); !errors.Is(err, errTaken) || clashes == maxClashes {
			return err
		}
		err = d.chooseAndCommit(ctx)
	}
	return err
}

func (d *delivery) chooseAndCommit(ctx context.Context) error {
	if err := d.choose(ctx); err != nil {
		return err
	}
	return d.commit(ctx)
}

func (d *delivery) commit(ctx context.Context) error {
	memo, _ := json.Marshal(d.names) // text always encodes
	return d.parcel.Save(ctx, string(memo))
}

// choose finds free names for the objects that are not stored.
func (d *delivery) choose(ctx context.Context) error {
	for choice := 1; choice < maxChoice; choice++ {
		if choice > countedChoices {
			choice += rand.N(choice)
		}
		names := d.load.Names(choice)[d.next:]
		if !d.held.take(d, names) {
			continue
		}
		unknown := names
		if choice == 1 && d.names == nil && d.strict.Load() {
			unknown = names[1:] // the first PUT will tell
		}
		if free, err := d.free(ctx, unknown); err != nil {
			return err
		} else if free {
			d.names = slices.Concat(d.names[:d.next], names)
			return nil
		}
	}
	return fault.Unavailable(fmt.Errorf("%s claims to have an object of any name; is the endpoint an S3 store?", d.Bucket), 0)
}

// free asks although the PUT is conditional: some stores ignore the condition,
// and all the names must be free before the first is used.
func (d *delivery) free(ctx context.Context, names []string) (bool, error) {
	for _, name := range names {
		if owner, err := d.owner(ctx, name); owner != "" || err != nil {
			return false, err
		}
	}
	return true, nil
}

// resume goes on after the last object that carries the parcel's key.
func (d *delivery) resume(ctx context.Context) error {
	if json.Unmarshal([]byte(d.parcel.Memo), &d.names) != nil || len(d.names) != len(d.load.Names(1)) {
		return fault.InDoubt(errors.New("the target's settings changed while the document was being delivered"))
	}
	var taken bool
	for d.next = len(d.names); d.next > 0; d.next-- {
		owner, err := d.owner(ctx, d.names[d.next-1])
		if err != nil {
			return err
		} else if owner == d.parcel.Key {
			break
		}
		taken = taken || owner != ""
	}
	switch {
	case d.next < len(d.names) && d.collected:
		return fault.InDoubt(fmt.Errorf("%s is not in the bucket: it either never arrived or was collected", d.names[d.next]))
	case taken || !d.held.take(d, d.names[d.next:]):
		return d.chooseAndCommit(ctx)
	}
	return nil
}

func (d *delivery) store(ctx context.Context) error {
	items, err := d.load.Items(ctx, d.names)
	for ; err == nil && d.next < len(items); d.next++ {
		if err := d.put(ctx, items[d.next]); err != nil {
			return err
		}
	}
	// An object that is collected meanwhile could be stored a second time by the test.
	if err == nil && !d.collected && items[len(items)-1].Size <= maxTestSize && !d.tested.Swap(true) {
		d.strict.Store(d.heedsCondition(ctx, items[len(items)-1]))
	}
	return err
}

// heedsCondition offers an object that was just stored once more. The checksum is
// wrong, so that a store which ignores the condition refuses it all the same.
func (d *delivery) heedsCondition(ctx context.Context, item payload.Item) bool {
	content, err := item.Open(ctx)
	if err != nil {
		return false
	}
	defer content.Close()
	wrong := base64.StdEncoding.EncodeToString(make([]byte, md5.Size))
	_, err = minio.Core{Client: d.Client}.PutObject(ctx, d.Name, d.Prefix+item.Name, content.SectionReader, item.Size, wrong, "", d.options(item))
	return minio.ToErrorResponse(err).StatusCode == http.StatusPreconditionFailed
}

func (d *delivery) put(ctx context.Context, item payload.Item) error {
	content, err := item.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = d.PutObject(ctx, d.Name, d.Prefix+item.Name, content.SectionReader, item.Size, d.options(item))
	if minio.ToErrorResponse(err).StatusCode != http.StatusPreconditionFailed {
		return err
	}
	// An earlier attempt's request may have arrived late.
	if owner, err := d.owner(ctx, item.Name); err != nil || owner == d.parcel.Key {
		return err
	}
	return errTaken
}

func (d *delivery) options(item payload.Item) minio.PutObjectOptions {
	options := minio.PutObjectOptions{
		ContentType: item.Media, StorageClass: d.storageClass, UserMetadata: map[string]string{keyMetadata: d.parcel.Key},
		DisableMultipart: item.Size <= maxSinglePut,
		// The store checks what it received, and a bucket with object lock insists on it.
		SendContentMd5: true, DisableContentSha256: true,
	}
	options.SetMatchETagExcept("*")
	return options
}

// owner returns the key of the delivery that stored an object, "?" if that was
// not one of ours, and "" if there is no such object.
func (e *exporter) owner(ctx context.Context, name string) (string, error) {
	info, err := e.StatObject(ctx, e.Name, e.Prefix+name, minio.StatObjectOptions{})
	switch {
	case minio.ToErrorResponse(err).Code == minio.NoSuchKey:
		return "", nil
	case err != nil:
		return "", err
	}
	return cmp.Or(info.UserMetadata[keyMetadata], "?"), nil
}
