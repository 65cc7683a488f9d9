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
	if math.IsNaN(x) {
		m.missed(name)
	}
	return x
}

// Bool returns a metric that is a boolean, and false for any other.
func (m Metrics) Bool(name string) bool {
	if v := reflect.ValueOf(m[name]); v.Kind() == reflect.Bool {
		return v.Bool()
	}
	m.missed(name)
	return false
}

// Text returns a metric that is a string, and "" for any other.
func (m Metrics) Text(name string) string {
	if v := reflect.ValueOf(m[name]); v.Kind() == reflect.String {
		return v.String()
	}
	m.missed(name)
	return ""
}

// Try calls ok with a copy of m. Missing lists the metrics that ok asked an
// accessor for and that have no value; held is false if there is any, so that
// a test such as !(m.Float("typo") > 3) cannot pass.
func (m Metrics) Try(ok func(Metrics) bool) (held bool, missing []string) {
	watched := clone(m)
	var misses missList
	id := reflect.ValueOf(watched).UnsafePointer()
	watches.Store(id, &misses)
	defer watches.Delete(id)

	held = ok(watched)
	misses.mu.Lock()
	defer misses.mu.Unlock()
	return held && len(misses.names) == 0, misses.names
}

// watches maps the identity of each map that Try has lent out to its missList.
// A map type has no room for the list, and a hidden key would show in a range.
var watches sync.Map

type missList struct {
	mu    sync.Mutex
	names []string
}

func (m Metrics) missed(name string) {
	found, _ := watches.Load(reflect.ValueOf(m).UnsafePointer())
	misses, ok := found.(*missList)
	if !ok {
		return
	}
	misses.mu.Lock()
	defer misses.mu.Unlock()
	if !slices.Contains(misses.names, name) {
		misses.names = append(misses.names, name)
	}
}
