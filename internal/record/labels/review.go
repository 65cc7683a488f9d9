package labels

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/golabtest/go-labtest/internal/record"
)

// A Review is the random queue of a run's outputs. It reads the text of only
// those calls that a label names.
type Review struct {
	run   *record.Run
	lots  []record.Digest // of each of the run's Cases
	queue []int           // the calls that completed, in order of their lots
}

// lot returns a call's place in the queue. It is a hash of its test, case and trial,
// and so is the same in every process, shard and later run. When an output changes,
// its call keeps its place and is asked for again. Stored labels count only while
// the hash stays as it is.
func lot(test string, o *record.Outcome) record.Digest {
	return digest(test, valid(o.Name), strconv.Itoa(o.Trial))
}

// NewReview draws the queue of a run.
func NewReview(run *record.Run) *Review {
	r, test := &Review{run: run}, testOf(&run.Plan)
	for i := range run.Cases {
		o := &run.Cases[i]
		r.lots = append(r.lots, lot(test, o))
		if o.Status.Completed() {
			r.queue = append(r.queue, i)
		}
	}
	slices.SortFunc(r.queue, r.compare)
	return r
}

func (r *Review) compare(i, j int) int { return cmp.Or(cmp.Compare(r.lots[i], r.lots[j]), i-j) }

// Output returns the output of the run's Cases[i], ready to be labelled.
func (r *Review) Output(i int) Output {
	out := r.output(i)
	if turn, found := slices.BinarySearchFunc(r.queue, i, r.compare); found {
		witness := r.queue[len(r.queue)-1-turn]
		out.Witness = Witness{r.lots[witness], r.output(witness).id()}
	}
	return out
}

func (r *Review) output(i int) Output { return OutputOf(&r.run.Plan, r.run.Case(i)) }

// Queue returns the calls that have no label from the queue yet, in turn, as
// indexes of the run's Cases. One that was labelled out of turn is among them.
func (r *Review) Queue(f *File) []int {
	marks := r.marks(f)
	return slices.DeleteFunc(slices.Clone(r.queue), func(i int) bool { return marks[i].Right != nil })
}

func (r *Review) marks(f *File) []record.Review {
	marker, marks := NewMarker(&r.run.Plan, f), make([]record.Review, len(r.run.Cases))
	for i := range marks {
		marks[i] = marker.mark(&r.run.Cases[i], r.lots[i], func() Key { return r.output(i).Key })
	}
	return marks
}

// Score returns the run's corrected score by the labels in f, at 95%.
func (r *Review) Score(f *File) Score {
	marks := r.marks(f)
	return draw(r.run, func(i int) *record.Review { return &marks[i] }).score(0.95)
}
