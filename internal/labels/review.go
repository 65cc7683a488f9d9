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
	test  string
	lots  []record.Digest // of each of the run's Cases
	queue []int           // the calls that completed, in order of their lots
}

// NewReview draws the queue of a run.
//
// A call's lot is a hash of its test, case and trial, and so is the same in every
// process, shard and later run. When an output changes, its call keeps its place
// and is asked for again. Stored labels count only while the hash stays as it is.
func NewReview(run *record.Run) *Review {
	r := &Review{run: run, test: OutputOf(&run.Plan, record.Case{}).Test}
	for i := range run.Cases {
		o := &run.Cases[i]
		r.lots = append(r.lots, digest(r.test, valid(o.Name), strconv.Itoa(o.Trial)))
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
	marks := r.Marks(f)
	return slices.DeleteFunc(slices.Clone(r.queue), func(i int) bool { return marks[i].Right != nil })
}

// Marks returns the Review field of each of the run's Cases. With those,
// [Estimate] needs neither the file nor any text, so shards can be joined.
func (r *Review) Marks(f *File) []record.Review {
	given := map[string][]*Label{}                   // by case
	witnessed := map[record.Digest][]record.Digest{} // ids, by lot
	for i := range f.Labels {
		if l := &f.Labels[i]; l.Queue && l.Test == r.test {
			given[l.Case] = append(given[l.Case], l)
			witnessed[l.Witness[0]] = append(witnessed[l.Witness[0]], l.Witness[1])
		}
	}
	marks := make([]record.Review, len(r.run.Cases))
	for i := range marks {
		o, mark := &r.run.Cases[i], &marks[i]
		mark.Lot = r.lots[i]
		own, ids := given[valid(o.Name)], witnessed[mark.Lot]
		if !o.Status.Completed() {
			// A case that was labelled wrong stays so if it errs. Otherwise the error
			// would take a bad label out of the sample, and raise the score.
			if slices.ContainsFunc(own, func(l *Label) bool { return !l.Right }) {
				mark.Right = new(false)
			}
			continue
		}
		if own == nil && ids == nil {
			continue
		}
		key := r.output(i).Key
		for _, l := range own {
			if l.Key == key {
				mark.Right = new(l.Right)
			}
			if l.Trial == o.Trial {
				recheck(&mark.Own, l.Key == key)
			}
		}
		for _, id := range ids {
			recheck(&mark.Witnessed, id == key.id())
		}
	}
	return marks
}

func recheck(count *record.Recheck, same bool) {
	if same {
		count.Same++
	} else {
		count.Changed++
	}
}

// Score returns the run's corrected score by the labels in f, at 95%.
func (r *Review) Score(f *File) Score {
	marks := r.Marks(f)
	return draw(r.run, func(i int) *record.Review { return &marks[i] }).score(0.95)
}
