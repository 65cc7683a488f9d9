package labtest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
)

// Tagged returns the cases whose tag has one of the values or, given no values,
// those that have the tag at all.
func (d Dataset[I, O]) Tagged(key string, values ...string) Dataset[I, O] {
	var kept Dataset[I, O]
	for _, c := range d {
		if value, ok := c.Tags[key]; ok && (len(values) == 0 || slices.Contains(values, value)) {
			kept = append(kept, c)
		}
	}
	return kept
}

// First returns the first n cases, or all if there are fewer.
func (d Dataset[I, O]) First(n int) Dataset[I, O] {
	return slices.Clone(d[:min(max(n, 0), len(d))])
}

// Sample returns n cases drawn at random, or all if there are fewer, in the
// dataset's order. A case is drawn by a hash of the seed, its name and its input.
// So a seed gives the same cases on any machine and in any order, a larger
// sample includes a smaller one, and a new case displaces at most one other.
func (d Dataset[I, O]) Sample(n int, seed uint64) Dataset[I, O] {
	lots, order := make([][sha256.Size]byte, len(d)), make([]int, len(d))
	twins := map[[sha256.Size]byte]int{}
	for i, c := range d {
		input, _ := json.Marshal(c.Input) // inputs that JSON cannot hold are twins, drawn by their order
		lot := sha256.Sum256(fmt.Appendf(input, " %d %q", seed, c.Name))
		twins[lot]++
		lots[i], order[i] = sha256.Sum256(fmt.Append(lot[:], twins[lot])), i
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(lots[a][:], lots[b][:]) })
	order = order[:min(max(n, 0), len(d))]
	slices.Sort(order)
	sample := make(Dataset[I, O], len(order))
	for i, at := range order {
		sample[i] = d[at]
	}
	return sample
}
