package audit

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

// The names of the stand-ins, which are the keys of the reports that users get.
const (
	nothing   = "nothing"
	echo      = "echo"
	commonest = "commonest"
	everyOne  = "every answer"
	expected  = "expected"
)

// A Question is what a stand-in is asked: a case, or one turn of a conversation.
type Question struct {
	Case string
	Turn int // from 0
}

// A Reply answers a question, given the input or what the user said.
type Reply func(q Question, said any) any

// A standIn takes the place of the agent.
type standIn struct {
	name  string
	does  string // completes "an agent that"
	fix   string // how to keep it from meeting the gates; "" for the one that should
	reply Reply
}

// An answerKey holds the right answers of a dataset.
type answerKey struct {
	first    map[Question]any // the one that is expected
	distinct []any            // in order of first appearance
	count    map[string]int   // of questions that accept it, by its text
	// blankCases counts the cases with no answer, and blankTurns those with a turn that has none.
	blankCases, blankTurns int
}

// add takes the right answers to each turn of a case.
func (k *answerKey) add(name string, turns [][]any) {
	if k.first == nil {
		k.first, k.count = map[Question]any{}, map[string]int{}
	}
	blank := 0
	for turn, answers := range turns {
		if len(answers) == 0 {
			blank++
			continue
		}
		k.first[Question{name, turn}] = answers[0]
		for _, answer := range answers {
			text := record.Text(answer)
			if k.count[text]++; k.count[text] == 1 {
				k.distinct = append(k.distinct, answer)
			}
		}
	}
	if blank == len(turns) {
		k.blankCases++
	} else if blank > 0 {
		k.blankTurns++
	}
}

// outputType returns the type to answer in. For an interface, the answers tell.
func (k *answerKey) outputType(declared reflect.Type) reflect.Type {
	switch text := reflect.TypeFor[string](); {
	case declared.Kind() != reflect.Interface:
	case len(k.distinct) > 0 && k.distinct[0] != nil:
		return reflect.TypeOf(k.distinct[0])
	case text.AssignableTo(declared):
		return text
	}
	return declared
}

// lazy returns the stand-ins that can exist for the types and the answers.
func (k *answerKey) lazy(in, out reflect.Type) []standIn {
	out = k.outputType(out)
	all := []standIn{{
		nothing, "does nothing",
		"make each case that it passes ask for something, such as words of the reply or a tool call; " +
			"or raise the bar",
		func(Question, any) any { return empty(out) },
	}}
	if reply := repeat(in, out); reply != nil {
		all = append(all, standIn{echo, "repeats the input",
			"keep the answer out of the input, or use a scorer that takes one answer, " +
				"such as score.Exact or score.Choice",
			reply})
	}
	if len(k.distinct) == 0 {
		return all
	}
	best := k.commonest()
	all = append(all, standIn{commonest, `always answers "` + safetext.Line(safetext.Clip(record.Text(best), 40)) + `"`,
		`add cases with other answers, or gate each kind of case on its own, ` +
			`as in "score[tag=value] >= 0.8"; or raise the bar`,
		func(Question, any) any { return best }})
	if reply := k.listAll(out); reply != nil {
		all = append(all, standIn{everyOne, "lists every answer",
			"use a scorer that takes one answer, such as score.Exact, score.Choice or score.LastNumber, " +
				"or add one for precision",
			reply})
	}
	return all
}

// commonest returns the answer that most questions accept. Worked solutions all
// differ and end in the answer, so a tie goes to the commonest last word.
func (k *answerKey) commonest() any {
	lastWord := func(text string) string {
		text = strings.TrimSpace(text)
		return text[strings.LastIndexAny(text, " \n")+1:]
	}
	endings := map[string]int{}
	for text, n := range k.count {
		endings[lastWord(text)] += n
	}
	return slices.MaxFunc(k.distinct, func(x, y any) int {
		a, b := record.Text(x), record.Text(y)
		return cmp.Or(k.count[a]-k.count[b], endings[lastWord(a)]-endings[lastWord(b)])
	})
}

func (k *answerKey) right(out reflect.Type) standIn {
	out = k.outputType(out)
	return standIn{expected, "gives the expected answer", "", func(q Question, _ any) any {
		if answer, ok := k.first[q]; ok {
			return answer
		}
		return empty(out)
	}}
}

// empty returns the output that says nothing. It is never a nil pointer, which
// would test whether the scorer panics and not whether it can be fooled.
func empty(out reflect.Type) any {
	if out.Kind() == reflect.Pointer {
		return reflect.New(out.Elem()).Convert(out).Interface()
	}
	return reflect.Zero(out).Interface()
}

func repeat(in, out reflect.Type) Reply {
	switch {
	case out.Kind() == reflect.String:
		return func(_ Question, said any) any { return reflect.ValueOf(record.Text(said)).Convert(out).Interface() }
	case in.AssignableTo(out):
		return func(_ Question, said any) any { return said }
	}
	return nil
}

// A list of answers ends once it has listBytes and listAnswers. All the answers of a
// large dataset, once for each case, would take quadratic time and fit no judge. A
// handful would give the right one away.
const listBytes, listAnswers = 2 << 10, 10

// listAll returns a reply that lists the answers, or nil if the output holds no list.
// Where they are too many, each question gets a part that has its own. Every part
// begins and ends as the whole does, for scorers that read the first or the last.
func (k *answerKey) listAll(out reflect.Type) Reply {
	var answers []any
	for _, answer := range k.distinct {
		if reflect.TypeOf(answer) == out {
			answers = append(answers, answer)
		}
	}
	isList := out.Kind() == reflect.Slice && out.Elem().Kind() != reflect.Uint8
	if len(answers) < 2 || out.Kind() != reflect.String && !isList {
		return nil
	}
	first, last, middle := answers[0], answers[len(answers)-1], answers[1:len(answers)-1]
	lists := map[string]any{} // by the text of an answer in the middle
	var some any
	for len(middle) > 0 || some == nil {
		n := 0
		for size := 0; n < len(middle); n++ {
			if size >= listBytes && min(n, len(middle)-n) >= listAnswers {
				break
			}
			size += len(record.Text(middle[n])) + 1
		}
		some = join(out, append(append([]any{first}, middle[:n]...), last))
		for _, answer := range middle[:n] {
			lists[record.Text(answer)] = some
		}
		middle = middle[n:]
	}
	return func(q Question, _ any) any {
		if list, ok := lists[record.Text(k.first[q])]; ok {
			return list
		}
		return some
	}
}

// join puts texts on lines of their own, and the items of lists into one list.
func join(out reflect.Type, answers []any) any {
	if out.Kind() == reflect.String {
		var lines []string
		for _, answer := range answers {
			lines = append(lines, reflect.ValueOf(answer).String())
		}
		return reflect.ValueOf(strings.Join(lines, "\n")).Convert(out).Interface()
	}
	all, seen := reflect.Zero(out), map[string]bool{}
	for _, answer := range answers {
		for _, item := range reflect.ValueOf(answer).Seq2() {
			if text := record.Text(item.Interface()); !seen[text] {
				all, seen[text] = reflect.Append(all, item), true
			}
		}
	}
	return all.Interface()
}
