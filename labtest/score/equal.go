package score

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// Equal scores 1 if the output equals the expected value by [cmp.Equal] with the
// given options. The reason for a miss names the fields that differ.
func Equal(opts ...cmp.Option) Scorer {
	check := func(_ context.Context, s sample) error {
		// Comparing an answer with itself finds what cmp would refuse later.
		_, err := best("Equal", rightAnswers(&s), func(v any) (Score, error) { return equal(v, v, opts) })
		return err
	}
	return &scorer{name: "Equal", check: check, score: func(_ context.Context, s sample) (Score, error) {
		return best("Equal", rightAnswers(&s), func(v any) (Score, error) { return equal(v, s.Actual, opts) })
	}}
}

var unexportedField = pattern.Lazy(`^cannot handle unexported field at (.*):\n\t".*?"\.(.*)\n`)

func equal(expected, actual any, opts cmp.Options) (_ Score, err error) {
	switch expected.(type) {
	case string, bool, int, int64, float64:
		if len(opts) == 0 && expected == actual {
			return hit, nil
		}
	}
	defer func() {
		// cmp refuses by panicking with a string. Anything else is a fault in
		// the user's own comparer, and stays a panic.
		p := recover()
		if p == nil {
			return
		}
		text, _ := p.(string)
		switch m := unexportedField().FindStringSubmatch(text); {
		case m != nil:
			err = fmt.Errorf("score.Equal cannot compare the unexported field %s: "+
				"pass cmpopts.IgnoreUnexported(%s{}) or cmp.AllowUnexported(%[2]s{}) to score.Equal, "+
				"or give the type an Equal method", m[1], strings.Trim(m[2], "()"))
		case strings.HasPrefix(text, "cannot "), strings.HasPrefix(text, "ambiguous set"),
			strings.HasPrefix(text, "recursive set"), strings.HasPrefix(text, "non-deterministic"):
			err = fmt.Errorf("score.Equal: change its options: %s", text)
		default:
			panic(p)
		}
	}()
	if cmp.Equal(expected, actual, opts...) {
		return hit, nil
	}
	// A reporter slows cmp down, so only a miss gets one.
	var diff differences
	cmp.Equal(expected, actual, opts, cmp.Reporter(&diff))
	return Score{Reason: diff.String()}, nil
}

// differences words a comparison the same way every time, which cmp.Diff on
// purpose does not.
type differences struct {
	findings
	path cmp.Path
}

func (d *differences) PushStep(step cmp.PathStep) { d.path = append(d.path, step) }

func (d *differences) PopStep() { d.path = d.path[:len(d.path)-1] }

func (d *differences) Report(r cmp.Result) {
	if !r.Equal() {
		d.add(d.describe)
	}
}

func (d *differences) describe() string {
	var where string
	for _, step := range d.path {
		switch step := step.(type) {
		case cmp.StructField:
			where += step.String()
		case cmp.MapIndex:
			where += "[" + showValue(step.Key()) + "]"
		case cmp.SliceIndex:
			i, j := step.SplitKeys()
			if i < 0 {
				i = j
			}
			where += fmt.Sprintf("[%d]", i)
		}
	}
	if where != "" {
		where = strings.TrimPrefix(where, ".") + ": "
	}
	x, y := d.path.Last().Values()
	switch {
	case where == "": // a nil output, rather than an absent element
	case !x.IsValid():
		return where + "unexpected " + showValue(y)
	case !y.IsValid():
		return where + "missing " + showValue(x)
	}
	x, y = concrete(x), concrete(y)
	expected, actual := showValue(x), showValue(y)
	switch {
	case x.IsValid() && y.IsValid() && x.Type() != y.Type():
		return fmt.Sprintf("%sexpected %s (%v), got %s (%v)", where, expected, x.Type(), actual, y.Type())
	case x.Kind() == reflect.String && y.Kind() == reflect.String && max(x.Len(), y.Len()) > 80:
		return where + difference(x.String(), y.String())
	}
	return fmt.Sprintf("%sexpected %s, got %s", where, expected, actual)
}

func concrete(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		return v.Elem()
	}
	return v
}

// showValue avoids package fmt for anything that may hold a pointer, whose
// address would change from run to run.
func showValue(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Invalid:
		return "nil"
	case reflect.String:
		return quote(v.String())
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan:
		if v.IsNil() {
			return "nil"
		}
	}
	if v.CanInterface() {
		if text, ok := asScalar(v.Interface()); ok {
			return clip(text)
		}
		if text, err := json.Marshal(v.Interface()); err == nil {
			return clip(string(text))
		}
	}
	return "a " + v.Type().String()
}
