package view

import (
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/page"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/labels"
	"github.com/golabtest/go-labtest/internal/record/labels/edit"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/secret"
)

// A sitting is the review of one run, named by a subject's "section" and "agent".
type sitting struct {
	subject
	run    *record.Run
	review *labels.Review
	path   string // of the label file
}

func (s *Server) sitting(r *http.Request) (sitting, error) {
	sub, err := s.subject(r)
	if err != nil {
		return sitting{}, err
	}
	q := r.URL.Query()
	agent, _ := strconv.Atoi(q.Get("agent"))
	run := sub.Run(q.Get("section"), agent)
	switch {
	case run == nil || !run.Kind.Scored() || !q.Has("id"):
		return sitting{}, refuse(http.StatusNotFound, "%s has no scored run %q", sub.file.name(), q.Get("section"))
	case sub.file.live:
		return sitting{}, refuse(http.StatusConflict, "the queue is drawn from all outputs: wait for the run to end")
	}
	path, err := labels.Path(&run.Plan, s.module)
	return sitting{sub, run, sub.file.reviews[run](), path}, err
}

// shortPath returns a path from the module's folder, if it is under it.
func (s *Server) shortPath(path string) string {
	return filepath.ToSlash(explain.ShortPath(s.module, path))
}

type reviewView struct {
	Banner page.Banner
	File   string
	// Option is how the test reads the labels, if it does not yet.
	Option string
}

func (s *Server) review(w http.ResponseWriter, _ *http.Request, sit sitting) error {
	v := reviewView{File: s.shortPath(sit.path), Banner: page.Banner{
		Tone: "none", Word: "Review", Note: sit.run.Identity().String(),
		Facts: append([]string{sit.run.Package}, outline.Stamp(sit.run.Started, sit.file.report.Commit)...),
	}}
	if sit.run.Labels == "" {
		v.Option = "labtest.Labels(" + strconv.Quote(labels.DefaultFile) + ")"
	}
	sit.chrome.Title = "Review · " + v.Banner.Note
	writePage(w, http.StatusOK, sit.chrome, fromTemplate("review", v))
	return nil
}

// A mark is the part of a label that a tab gives. A nil mark is no label.
type mark struct {
	Right bool   `json:"right"`
	Note  string `json:"note"`
	Queue bool   `json:"queue"`
}

func (m *mark) on(out labels.Output) *labels.Label {
	if m == nil {
		return nil
	}
	return &labels.Label{Output: out, Right: m.Right, Note: m.Note, Queue: m.Queue}
}

// A standing is what review.js draws: the score, and one output with its label.
type standing struct {
	Sentence string           `json:"sentence"`
	Score    *labels.Bounds   `json:"score"`  // nil with too few labels
	Graded   float64          `json:"graded"` // the share of trials that the grader passed
	Left     int              `json:"left"`   // in the queue
	At       int              `json:"at"`     // the output's place in the run's Cases
	Output   *page.FilledRows `json:"output"` // nil at the end of the queue
	Label    *mark            `json:"label"`
	// Conflict says that another tab changed the label first, and it was kept.
	Conflict bool `json:"conflict,omitzero"`
}

// stand describes the output that pick chooses from the queue, or none for -1.
// Its grade is sent only once it has a label from the queue.
func (sit sitting) stand(pick func(queue []int) int) (standing, error) {
	file, err := labels.Read(sit.path)
	if err != nil {
		return standing{}, err
	}
	score, queue := sit.review.Score(file), sit.review.Queue(file)
	st := standing{Sentence: score.String(), Left: len(queue), At: pick(queue)}
	if score.Known {
		st.Score = &score.Bounds
	}
	for i := range sit.run.Cases {
		if sit.run.Cases[i].Status == record.Passed {
			st.Graded += 1 / float64(len(sit.run.Cases))
		}
	}
	if st.At >= 0 {
		if l := file.Find(sit.review.Output(st.At)); l != nil {
			st.Label = &mark{l.Right, l.Note, l.Queue}
		}
		st.Output = sit.OneTrial(sit.run, st.At, st.Label != nil && st.Label.Queue)
	}
	return st, sit.file.spool.Err()
}

// queue gives the next output. Those that the tab skipped come again at the end.
func queue(w http.ResponseWriter, r *http.Request, sit sitting) error {
	skipped := r.URL.Query()["skip"]
	st, err := sit.stand(func(queue []int) int {
		next, nextTurn := -1, len(skipped)
		for _, i := range queue {
			turn := slices.Index(skipped, strconv.Itoa(i))
			if turn < 0 {
				return i
			} else if turn < nextTurn {
				next, nextTurn = i, turn
			}
		}
		return next
	})
	if err != nil {
		return err
	}
	return writeJSON(w, st)
}

// A relabelling changes an output's label, if that is still as the tab saw it.
// Labelling, a note and an undo are all this, so no tab overwrites another's work.
type relabelling struct {
	Version string `json:"version"` // of the saved run, as the tab saw it
	At      int    `json:"at"`
	From    *mark  `json:"from"`
	To      *mark  `json:"to"`
}

var errStale = refuse(http.StatusConflict, "the saved run has changed since this page was opened: reload it")

func label(w http.ResponseWriter, r *http.Request, sit sitting) error {
	change, err := readJSON[relabelling](w, r)
	switch {
	case err != nil:
		return err
	case change.Version != sit.file.version:
		return errStale
	case change.At < 0 || change.At >= len(sit.run.Cases) || !sit.run.Cases[change.At].Status.Completed():
		return refuse(http.StatusNotFound, "the run has no such output")
	}
	if change.To != nil {
		change.To.Note = secret.NewMasker().Mask(change.To.Note) // the file is committed
	}
	out := sit.review.Output(change.At)
	if err := sit.file.spool.Err(); err != nil {
		return err
	}
	err = edit.Swap(sit.path, out, change.From.on(out), change.To.on(out))
	conflict := errors.Is(err, edit.ErrChanged)
	if err != nil && !conflict {
		return err
	}
	st, err := sit.stand(func([]int) int { return change.At })
	if err != nil {
		return err
	}
	st.Conflict = conflict
	return writeJSON(w, st)
}
