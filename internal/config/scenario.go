package config

import (
	"cmp"
	"errors"
	"strconv"

	"rohrpost/internal/component"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

func (c *compiler) scenario(name string, node *spec.Node) *Scenario {
	at := path{"scenarios", name}
	var declared scenarioConfig
	c.decode(at, node, &declared)
	c.fail(at, checkName(name))

	s := &Scenario{Name: name, Locale: cmp.Or(declared.Locale, c.file.Locale), Retry: declared.Retry, Keep: declared.Keep}
	if declared.Catalog != "" {
		c.fail(at.to("catalog"), c.plan.Catalogs.Check(declared.Catalog))
		s.Catalog = c.plan.Catalogs.Get(declared.Catalog)
	} else if len(declared.Read) > 0 && declared.SwitchCatalog == "" {
		c.fail(at.to("read"), errors.New(`there is nothing to read into; name a "catalog" for the scenario`))
	}

	macros := c.macros(s.Locale.String())
	s.SwitchScenario = c.expr(at.to("switch_scenario"), macros, declared.SwitchScenario)
	s.SwitchCatalog = c.expr(at.to("switch_catalog"), macros, declared.SwitchCatalog)
	s.Batch = c.batching(at.to("batch"), macros, declared.Batch)

	list := func(key string, nodes []*spec.Node) entryList {
		return entryList{c, at.to(key), nodes, macros, component.Env{
			Dir: c.file.Dir, Scenario: name, Phase: component.Phase(key), Locale: s.Locale.String(),
			Catalogs: c.plan.Catalogs, Limits: c.plan.Limits, Memory: c.Memory, Log: c.Log.With("scenario", name), ReadFile: c.readFile,
		}}
	}
	steps := c.Components.StepsAndConverters()
	s.Sources = build(list("sources", declared.Sources), "source", c.Components.Sources)
	s.Readers = build(list("read", declared.Read), "reader", c.Components.Readers)
	s.Steps = build(list("steps", declared.Steps), "step", steps)
	s.BeforeExport = build(list("before_export", declared.BeforeExport), "step", steps)
	s.Converters = build(list("convert", declared.Convert), "converter", c.Components.Converters)
	s.Targets = build(list("export", declared.Export), "target", c.Components.Exporters)
	s.AfterExport = build(list("after_export", declared.AfterExport), "step", steps)
	for i, source := range s.Sources {
		c.checkSource(at.to("sources", strconv.Itoa(i)), source)
	}
	return s
}

func (c *compiler) checkSource(at path, source Entry[component.Source]) {
	if source.When != nil {
		c.fail(at.to("when"), errors.New("a source has no document yet for a condition to look at"))
	}
	if taker, ok := source.Component.(component.Taker); ok && taker.TakesFrom(string(c.file.Data)) {
		c.fail(at, errors.New("the data folder lies in this source, which would take and delete the database; keep the two apart"))
	}
}

func (c *compiler) batching(at path, macros *macro.Compiler, declared batchConfig) Batching {
	b := Batching{By: c.expr(at.to("by"), macros, declared.By), Size: declared.Size, Wait: declared.Wait, Together: declared.Together}
	if declared.By != "" && declared.Wait == 0 {
		c.fail(at, errors.New(`"wait" is missing: say how long a batch stays open, so that a last, incomplete one is not kept for ever`))
	}
	if merge := declared.Merge; merge != nil {
		b.Together, b.Merge = true, &Merge{By: c.expr(at.to("merge", "by"), macros, merge.By), Sum: merge.Sum, First: merge.First}
		for i, field := range merge.Sum {
			c.fail(at.to("merge", "sum", strconv.Itoa(i)), c.plan.Catalogs.CheckField(field))
		}
		for i, field := range merge.First {
			c.fail(at.to("merge", "first", strconv.Itoa(i)), c.plan.Catalogs.CheckField(field))
		}
	}
	return b
}
