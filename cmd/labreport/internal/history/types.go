package history

import (
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// Schema is the version of the JSON form of a [History].
const Schema = 1

// History is the runs of many saved reports, over time.
type History struct {
	Schema int      `json:"history_schema"`
	Series []Series `json:"series"` // those that fell first
	// Warnings names the files that could not be read, and why.
	Warnings []string `json:"warnings,omitempty"`
}

// Series is one run as it was each time.
type Series struct {
	record.Identity
	Kind record.Kind `json:"kind"`
	// Metric is the one to plot. It is empty if the run has no number.
	Metric string  `json:"metric"`
	Points []Point `json:"points"` // the oldest first
	// Fell is by how much Metric got worse from the last whole run but one to the
	// last, on the same dataset. It is 0 if it did not.
	Fell float64 `json:"fell,omitzero"`
	// ByTag has Metric for each value of each tag, in the order of the tags.
	ByTag    []TagSpread `json:"by_tag,omitempty"`
	Warnings []string    `json:"warnings,omitempty"` // such as that the dataset changed
}

// Point is one run of a [Series].
type Point struct {
	File     string            `json:"file"`
	Started  time.Time         `json:"started,omitzero"`
	Commit   string            `json:"commit,omitempty"`
	Verdict  scenario.Verdict  `json:"verdict"`
	Note     string            `json:"verdict_note"`
	Value    *float64          `json:"value,omitempty"` // of the series' metric
	Interval *record.Interval  `json:"interval,omitempty"`
	Metrics  scenario.Metrics  `json:"metrics"`
	Tags     map[string]string `json:"tags"`
	Dataset  string            `json:"dataset,omitempty"`
	// DatasetChanged says that Dataset differs from that of the point before.
	DatasetChanged bool `json:"dataset_changed,omitzero"`
	// Partial marks a regrade, or a run that did not measure all of its dataset. It is left
	// out of ByTag, and is no part of a trend.
	Partial bool `json:"partial,omitzero"`
	// Marks names the ways in which the run is not a whole, fresh, live one.
	Marks []string `json:"marks,omitempty"`
}

// TagSpread is a metric over the runs that have one value of a tag.
type TagSpread struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	record.Spread
}
