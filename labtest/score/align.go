package score

import (
	"math/bits"
	"slices"
)

// Levenshtein gives 1 minus the edit distance over the longer length, counted in
// code points with no trimming or normalisation, as rapidfuzz does.
func Levenshtein() Scorer {
	c := compareText("Levenshtein", func(expected, actual string) Score {
		want, got, symbols := numbered([]rune(expected), []rune(actual))
		edits, longer := editDistance(want, got, symbols), max(len(want), len(got))
		return partial(1-ratio(edits, longer), "edit distance %d in %d characters", edits, longer)
	})
	c.quadratic = true
	return c.scorer()
}

// Both alignments fill the usual table 64 rows at a time, one bit to a row, and
// keep only the edge between one stripe of rows and the next. Memory is
// therefore linear, whatever the size of the alphabet.
const stripe = 64

// numbered replaces the items of two sequences with numbers below symbols.
func numbered[T comparable](a, b []T) (x, y []int32, symbols int) {
	ids := map[T]int32{}
	number := func(items []T) []int32 {
		out := make([]int32, len(items))
		for i, item := range items {
			id, ok := ids[item]
			if !ok {
				id = int32(len(ids))
				ids[item] = id
			}
			out[i] = id
		}
		return out
	}
	x, y = number(a), number(b)
	return x, y, len(ids)
}

// withoutEnds drops what two sequences share at both ends, and returns the
// shorter remainder first.
func withoutEnds(a, b []int32) (short, long []int32, shared int) {
	if len(a) > len(b) {
		a, b = b, a
	}
	for ; len(a) > 0 && a[0] == b[0]; shared++ {
		a, b = a[1:], b[1:]
	}
	for ; len(a) > 0 && a[len(a)-1] == b[len(b)-1]; shared++ {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b, shared
}

// toggle marks in rowsOf the rows at which each symbol stands. A second call
// clears the marks.
func toggle(rowsOf []uint64, rows []int32) {
	for i, symbol := range rows {
		rowsOf[symbol] ^= 1 << i
	}
}

// commonSubsequence returns the length of the longest common subsequence, by
// the method of Crochemore, Iliopoulos, Pinzon and Reid.
func commonSubsequence(a, b []int32, symbols int) int {
	a, b, length := withoutEnds(a, b)
	rowsOf, carries := make([]uint64, symbols), make([]uint64, len(b))
	for rows := range slices.Chunk(a, stripe) {
		toggle(rowsOf, rows)
		unused := ^uint64(0)
		for j, symbol := range b {
			var sum uint64
			sum, carries[j] = bits.Add64(unused, unused&rowsOf[symbol], carries[j])
			unused = sum | unused&^rowsOf[symbol]
		}
		length += bits.OnesCount64(^unused)
		toggle(rowsOf, rows)
	}
	return length
}

// editDistance first tries a narrow band round the diagonal. That is exact for
// similar texts, and otherwise bounds how far the best path can stray.
func editDistance(a, b []int32, symbols int) int {
	a, b, _ = withoutEnds(a, b)
	// A common prefix costs no edit, and this one leaves no stripe part full.
	padding := make([]int32, -len(a)&(stripe-1))
	a, b = slices.Concat(padding, a), slices.Concat(padding, b)
	const narrow = 2 * stripe
	bound := bandedDistance(a, b, symbols, narrow)
	// Straying by one more diagonal costs an insertion and a deletion.
	if stray := (bound - (len(b) - len(a))) / 2; stray > narrow {
		return bandedDistance(a, b, symbols, stray)
	}
	return bound
}

// bandedDistance is Myers's bit-vector algorithm over the cells within stray
// diagonals of a straight path; a is whole stripes, and no longer than b. The
// result is never below the distance, and equals it if a best path stays in the band.
func bandedDistance(a, b []int32, symbols, stray int) int {
	rowsOf := make([]uint64, symbols)
	edge := slices.Repeat([]uint8{rises}, len(b))
	for top := 0; top < len(a); top += stripe {
		rows := a[top : top+stripe]
		from, to := max(0, top-stray), min(len(b), top+stripe+len(b)-len(a)+stray)
		toggle(rowsOf, rows)
		advance(edge[from:to], b[from:to], rowsOf)
		toggle(rowsOf, rows)
	}
	distance := len(a)
	for _, step := range edge {
		distance += int(step&rises) - int(step>>1)
	}
	return distance
}

// rises marks a cell of the edge that is 1 more than its left neighbour. The
// next bit marks one that is 1 less.
const rises = 1

// advance moves the edge from above a stripe to the stripe's last row.
func advance(edge []uint8, columns []int32, rowsOf []uint64) {
	const last = stripe - 1
	edge = edge[:len(columns)]
	up, down := ^uint64(0), uint64(0) // rows that are 1 more, or 1 less, than the row above
	for j, symbol := range columns {
		in := uint64(edge[j])
		same := rowsOf[symbol] | in>>1
		same = (same&up + up) ^ up | same | down // cells equal to their diagonal neighbour
		more, less := down|^(same|up), same&up
		edge[j] = uint8(more>>last | less>>last<<1)
		more, less = more<<1|in&1, less<<1|in>>1
		up, down = less|^(same|more), more&same
	}
}
