package scenario

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"sync"
)

// Metrics holds a run's measurements by name. Values are scalars: numbers,
// booleans or strings. What was not measured is absent.
//
// In a PassIf function, read them with the accessors Float, Bool and Text: a
// metric that an accessor does not find keeps the function from passing.
type Metrics map[string]any

// Float returns a metric as a number; true is 1 and false is 0. It returns NaN
// for a metric that is absent or is not a number.
func (m Metrics) Float(name string) float64 {
	x := math.NaN()
	switch v := reflect.ValueOf(m[name]); {
	case v.Kind() == reflect.Float32:
		// Widened bit for bit, float32(0.9) would miss a bar of 0.9.
		x, _ = strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, 32), 64)
	case v.CanFloat():
		x = v.Float()
	case v.CanInt():
		x = float64(v.Int())
	case v.CanUint():
		x = float64(v.Uint())
	case v.Kind() == reflect.Bool && v.Bool():
		x = 1
	case v.Kind() == reflect.Bool:
		x = 0
	}
	m.noteRead(name, !math.IsNaN(x))
	return x
}

// Bool returns a metric that is a boolean, and false for any other.
func (m Metrics) Bool(name string) bool {
	v := reflect.ValueOf(m[name])
	m.noteRead(name, v.Kind() == reflect.Bool)
	return v.Kind() == reflect.Bool && v.Bool()
}

// Text returns a metric that is a string, and "" for any other.
func (m Metrics) Text(name string) string {
	v := reflect.ValueOf(m[name])
	if m.noteRead(name, v.Kind() == reflect.String); v.Kind() != reflect.String {
		return ""
	}
	return v.String()
}

// Try calls ok with a copy of m. Missing lists the metrics that ok asked an
// accessor for and that have no value; held is false if there is any, so that
// a test such as !(m.Float("typo") > 3) cannot pass.
func (m Metrics) Try(ok func(Metrics) bool) (held bool, missing []string) {
	held, seen := m.watch(ok)
	return held && len(seen.missing) == 0, seen.missing
}

// reads lists the metrics that a function asked the accessors for.
type reads struct{ read, missing []string }

type watcher struct {
	sync.Mutex
	reads
}

// watchers maps the identity of each map that watch has lent out to its watcher.
// A map type has no room for one, and a hidden key would show in a range.
var watchers sync.Map

func (m Metrics) watch(ok func(Metrics) bool) (bool, reads) {
	lent, w := clone(m), new(watcher)
	id := reflect.ValueOf(lent).UnsafePointer()
	watchers.Store(id, w)
	defer watchers.Delete(id)

	held := ok(lent)
	w.Lock()
	defer w.Unlock()
	return held, w.reads
}

func (m Metrics) noteRead(name string, found bool) {
	stored, _ := watchers.Load(reflect.ValueOf(m).UnsafePointer())
	w, ok := stored.(*watcher)
	if !ok {
		return
	}
	w.Lock()
	defer w.Unlock()
	if w.read = append(w.read, name); !found && !slices.Contains(w.missing, name) {
		w.missing = append(w.missing, name)
	}
}
