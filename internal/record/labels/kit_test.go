package labels

import (
	"fmt"

	"github.com/golabtest/go-labtest/internal/record"
)

// A trial is a run together with what people would say of each of its outputs.
type trial struct {
	*record.Run
	outputs []string
	truth   []bool
}

func (t *trial) Detail(o *record.Outcome) record.Detail {
	return record.Detail{Input: "question", Actual: t.outputs[o.Index]}
}

// newTrial makes a run of n cases. The name of its test seeds the queue.
func newTrial(seed, n int, verdicts func(i int) (grader, people bool)) *trial {
	t := &trial{Run: &record.Run{Plan: record.Plan{Name: fmt.Sprint("Test", seed), Kind: record.Eval, Planned: n}}}
	t.Details, t.outputs, t.truth = t, make([]string, n), make([]bool, n)
	t.Cases = make([]record.Outcome, n)
	for i := range n {
		t.Cases[i] = record.Outcome{Name: fmt.Sprint("case-", i), Index: i}
		grader, people := verdicts(i)
		t.answer(i, "answer", grader, people)
	}
	return t
}

func (t *trial) answer(i int, output string, grader, people bool) {
	t.outputs[i], t.truth[i], t.Cases[i].Status = output, people, record.Wrong
	if grader {
		t.Cases[i].Status = record.Passed
	}
}

// generous is a grader that passes 9 in 10, where people pass 7.
func generous(i int) (grader, people bool) { return i%10 < 9, i%10 < 7 }

func (t *trial) label(f *File, queue bool, cases ...int) *File {
	return t.labelIn(NewReview(t.Run), f, queue, cases)
}

func (t *trial) labelIn(r *Review, f *File, queue bool, cases []int) *File {
	for _, i := range cases {
		f.Put(Label{Output: r.Output(i), Right: t.truth[i], Queue: queue})
	}
	return f
}

// work labels the next n outputs of the queue.
func (t *trial) work(f *File, n int) *File { return t.label(f, true, t.queue(f)[:n]...) }

func (t *trial) queue(f *File) []int { return NewReview(t.Run).Queue(f) }
func (t *trial) score(f *File) Score { return NewReview(t.Run).Score(f) }

func share(verdicts []bool) float64 {
	var right float64
	for _, ok := range verdicts {
		if ok {
			right++
		}
	}
	return right / float64(len(verdicts))
}

func (s Score) holds(truth float64) bool { return s.Low <= truth+1e-12 && truth-1e-12 <= s.High }
