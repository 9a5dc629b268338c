// Package excel reads fields from Excel workbooks by column heading.
package excel

import (
	"rohrpost/internal/component"
	"rohrpost/internal/mapping"
	"rohrpost/internal/media"
	"rohrpost/internal/sheet"
)

// Kind declares the reader.
var Kind = component.Declare(component.About{
	Name: "excel",
	Doc: "Reads fields and tables from an Excel workbook (.xlsx) by column heading, as the `csv` reader does. " +
		"Number and date cells are taken as they are, whatever the locale; a formula gives its saved result.",
	Example: `sheet: Orders
fields: {number: Order, total: Total, ordered: Date}`,
}, build)

// Config is the reader's settings.
type Config struct {
	mapping.SheetConfig

	Sheet string `yaml:"sheet" doc:"The name of the sheet to read, or its number as \"#2\". By default it is the visible one with most of the headings."`
}

func build(config Config, env component.Env) (component.Reader, error) {
	return mapping.NewSheet(config.SheetConfig, env,
		mapping.Traits{Media: []string{media.Excel, media.LegacyExcel}, Extensions: []string{".xlsx", ".xlsm", ".xls"}},
		sheet.Options{Sheet: config.Sheet})
}
