package engine

import (
	"context"
	"slices"
	"time"

	"rohrpost/internal/config"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
)

// merge folds each member into the first one with the same key and catalog.
func (e *Engine) merge(ctx context.Context, plan *config.Plan, scenario *config.Scenario, members []*store.Record) error {
	type key struct{ catalog, value string }
	survivors, before := map[key]*store.Record{}, map[*store.Record]*doc.Document{}
	for _, r := range members {
		if err := e.store.LoadPages(ctx, r); err != nil {
			return err
		}
		value, err := textOf(ctx, scenario.Batch.Merge.By, r.Document)
		switch k := (key{r.CatalogName, value}); {
		case err != nil:
			stop(r, "", doc.Failed, i18n.Verbatim("batch.merge.by: "+err.Error()))
		case value == "":
		case survivors[k] == nil:
			survivors[k] = r
		default:
			if before[survivors[k]] == nil {
				before[survivors[k]] = survivors[k].Clone()
			}
			mergeFields(survivors[k].Document, r.Document, scenario.Batch.Merge)
			absorb(survivors[k], r, "", scenario.Keep)
		}
	}
	for r, unmerged := range before {
		if err := newFlow(plan, r, nil).checkMerged(ctx, unmerged); err != nil {
			stop(r, "", doc.Failed, i18n.Verbatim(err.Error()))
		}
	}
	return nil
}

// checkMerged puts the merged values to the checks that the members have passed singly.
func (f *flow) checkMerged(ctx context.Context, unmerged *doc.Document) error {
	merged := f.Document
	f.Document, f.Merged = unmerged, true
	err := f.recheck(ctx, merged)
	if f.Document = merged; err != nil {
		return err
	}
	why, err := f.wanted(ctx)
	if !why.IsZero() {
		stop(f.Record, "", doc.Verification, why)
	}
	return err
}

// mergeFields adds d's rows and values to the survivor's. Two values for one field
// are a finding, unless the configuration says which to take.
func mergeFields(survivor, d *doc.Document, rules *config.Merge) {
	if survivor.Catalog == nil {
		return
	}
	for _, table := range survivor.Catalog.Tables {
		for _, row := range d.Tables[table.Name] {
			survivor.AddRow(table.Name, row)
		}
	}
	for _, name := range survivor.Catalog.Fields.Names() {
		kept, other := survivor.Get(name), d.Get(name)
		a, isNumber := kept.Decimal()
		b, _ := other.Decimal()
		switch {
		case other.IsZero():
		case kept.IsZero():
			survivor.Set(name, d.Fields[name])
		case isNumber && slices.Contains(rules.Sum, name):
			survivor.Set(name, doc.Cell{Value: doc.DecimalValue(a.Add(b)), Reason: summed.With()})
		case !kept.Equal(other) && !slices.Contains(rules.First, name):
			survivor.Flag(doc.Error, name, mergeConflict.With("kept", kept.String(), "other", other.String()))
		}
	}
	attribute(survivor, "batch/merge")
}

// absorb gives the survivor a member's files and pages, and finishes the member.
func absorb(survivor, member *store.Record, actor string, keep time.Duration) {
	renamed := map[string]string{}
	for _, f := range withoutWorkingFiles(member.Files) {
		if i := slices.IndexFunc(survivor.Files, func(own doc.File) bool { return own.Content == f.Content }); i >= 0 {
			renamed[f.Name] = survivor.Files[i].Name
			continue
		}
		name := f.Name
		f.Parent = renamed[f.Parent]
		renamed[name] = survivor.Attach(f).Name
	}
	pages := slices.Clip(survivor.Pages) // drafts may share it
	for _, page := range member.Pages {
		page.File = renamed[page.File]
		pages = append(pages, page)
	}
	survivor.Pages, survivor.Part = pages, true
	survivor.Log(actor, mergedWith.With("member", member.ID))
	member.Log(actor, mergedInto.With("survivor", survivor.ID))
	finish(member, keep, mergedInto.With("survivor", survivor.ID))
}

// Survivor returns the document that r was merged into, if it was.
func Survivor(r *store.Record) string {
	if r.Reason.Code != mergedInto {
		return ""
	}
	return r.Reason.Args["survivor"]
}
