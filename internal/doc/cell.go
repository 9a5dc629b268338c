package doc

import "rohrpost/internal/i18n"

// Cell is the value of a header field or of a row's column, with its evidence.
type Cell struct {
	Value Value `json:"value,omitzero"`
	// Reason says where the value came from and why it is trusted or doubted.
	Reason i18n.Message `json:"reason,omitzero"`
	// Place is where the value stands on a page, if it was read off one.
	Place Place `json:"place,omitzero"`
	// Confidence is between 0 and 1 for a value read off a page, else 0.
	Confidence float32 `json:"confidence,omitzero"`
	// Doubtful asks for a person to look, if the scenario has a verify step.
	Doubtful bool `json:"doubtful,omitzero"`
	// Confirmed is set once a person has entered or approved the value.
	Confirmed bool `json:"confirmed,omitzero"`
	// Others are the next best readings, best first.
	Others []Cell `json:"others,omitempty"`
}

// Row is one row of a table. A column that is missing is empty.
type Row map[string]Cell

// Place is an area on one of a document's pages.
type Place struct {
	Page int `json:"page"` // counted from 1 through [Document.Pages]
	Box  Box `json:"box"`
}

var readFrom = i18n.Define("read_from", "{source}", "{source}")

// From is a cell for a value that was taken from source, such as "order.json $.sum".
func From(v Value, source string) Cell {
	return Cell{Value: v, Reason: readFrom.With("source", source)}
}
