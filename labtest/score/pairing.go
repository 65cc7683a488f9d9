package score

import "slices"

// pairCalls pairs as many expected calls as it can, each with a call of its own,
// and returns the calls of each side that are left. Taking the first that fits
// would not do: a loose expectation could use up the only call that a strict one
// accepts. This is Kuhn's algorithm for a maximum bipartite matching.
func pairCalls(want, made []call) (missing, spare []call) {
	fits := make([][]int, len(want))
	for i, c := range want {
		for j, other := range made {
			if c.accepts(other) {
				fits[i] = append(fits[i], j)
			}
		}
	}
	const free = -1
	partner, tried := slices.Repeat([]int{free}, len(made)), make([]bool, len(made))
	// place finds a call for want[i], and moves earlier partners if it must.
	var place func(i int) bool
	place = func(i int) bool {
		if at := slices.IndexFunc(fits[i], func(j int) bool { return partner[j] == free }); at >= 0 {
			partner[fits[i][at]] = i
			return true
		}
		for _, j := range fits[i] {
			if !tried[j] {
				if tried[j] = true; place(partner[j]) {
					partner[j] = i
					return true
				}
			}
		}
		return false
	}
	// Those that take any arguments go last, so that they are the ones reported missing.
	for _, anyArgs := range []bool{false, true} {
		for i, c := range want {
			switch {
			case c.anyArgs != anyArgs:
			case place(i):
				clear(tried) // after a failure, what was tried still leads nowhere
			default:
				missing = append(missing, c)
			}
		}
	}
	for j, c := range made {
		if partner[j] == free {
			spare = append(spare, c)
		}
	}
	return missing, spare
}

// callsInOrder is the length of the longest common subsequence. Calls cannot be
// numbered for commonSubsequence, since one without arguments accepts many.
func callsInOrder(want, made []call) int {
	row := make([]int, len(made)+1)
	for _, c := range want {
		diagonal := 0
		for j, other := range made {
			if c.accepts(other) {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], max(diagonal, row[j], row[j+1])
		}
	}
	return row[len(made)]
}
