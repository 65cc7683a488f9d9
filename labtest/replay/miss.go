package replay

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/internal/text/secret"
)

const (
	howToRecord = "record with LABTEST_REPLAY=record go test -v, which says why if a reply cannot be kept"
	// maxExplained is how many misses are compared with every recording. A
	// changed system prompt misses on every case, and all would cost the square.
	maxExplained = 100
)

// entry is a recording as a miss is compared with it.
type entry struct {
	file          string
	trial, repeat int
	parts         map[string]string
}

func (f *folder) readCatalog() (entries []entry) {
	masker := secret.NewMasker()
	for _, name := range f.list(isVersion1File) {
		if old, err := f.readVersion1(name); err == nil {
			r := old.Request.text() // in which fewer credentials are masked
			r.url, r.body = masker.Mask(r.url), masker.Mask(r.body)
			entries = append(entries, entry{name, old.Trial, old.Repeat, r.parts()})
		}
	}
	for _, name := range f.list(isCaseFile) {
		_ = f.file(name).refresh() // a damaged file is near to nothing
		entries = append(entries, f.file(name).entries()...)
	}
	return entries
}

func (f *caseFile) entries() []entry {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range f.exchanges[len(f.flattened):] {
		name := safetext.Line(f.name + " @" + safetext.Clip(e.ID, 20))
		f.flattened = append(f.flattened, entry{name, e.Trial, e.Repeat, f.history().request(e.ID).parts()})
	}
	return slices.Clip(f.flattened)
}

// miss returns the error for a request that has no recording.
func (t *transport) miss(l *lookup) error {
	f, r := t.folder, t.maskRequest(l)
	explain := f.misses.Add(1) <= maxExplained
	if _, cut := l.file.all(); cut != nil {
		return cut
	}
	why := "see the first misses for what changed"
	if explain {
		candidates := l.file.entries()
		if len(candidates) == 0 || len(f.version1IDs()) > 0 {
			candidates = f.catalog()
		}
		why = nearest(l.slot, r.parts(), candidates)
	}
	return fmt.Errorf("replay: %w of %s %s in %s: %s; %s",
		ErrMiss, r.method, r.url, f.shown, why, howToRecord)
}

func nearest(s slot, parts map[string]string, catalog []entry) string {
	if len(catalog) == 0 {
		return "the folder has none"
	}
	best, least := catalog[0], math.MaxInt
	for _, e := range catalog {
		if d := distance(e.parts, parts); d < least || d == 0 && e.trial <= s.trial {
			best, least = e, d
		}
	}
	if least == 0 && best.trial == s.trial && best.repeat == s.repeat {
		return fmt.Sprintf("the nearest, %s, is the same but for its credentials or its case", best.file)
	}
	if least == 0 {
		return fmt.Sprintf("the nearest, %s, is the same request in trial %d, repeat %d, "+
			"and this is trial %d, repeat %d", best.file, best.trial, best.repeat, s.trial, s.repeat)
	}

	all := maps.Clone(parts)
	maps.Copy(all, best.parts)
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(path string) bool {
		return parts[path] == best.parts[path]
	})
	was, now := best.parts[paths[0]], parts[paths[0]]
	same, _ := common(was, now)
	why := fmt.Sprintf("the nearest, %s, differs in %s: recorded %s, now %s",
		best.file, safetext.Line(safetext.Clip(paths[0], 200)), around(was, same), around(now, same))
	if len(paths) > 1 {
		why += fmt.Sprintf(" (and in %d more)", len(paths)-1)
	}
	return why
}

// parts flattens a request to its values, none empty, by path.
func (r requestText) parts() map[string]string {
	parts := map[string]string{"the method": r.method, "the URL": r.url}
	for name, value := range r.headerMap() {
		parts["the header "+name] = strconv.Quote(value)
	}
	if v := jsontext.Value(r.body); v.IsValid() && shallow(v) {
		flatten(parts, "body", v)
	} else {
		parts["body"] = r.body
	}
	maps.DeleteFunc(parts, func(_, value string) bool { return value == "" })
	return parts
}

func flatten(parts map[string]string, path string, v jsontext.Value) {
	var object map[string]jsontext.Value
	var array []jsontext.Value
	switch v.Kind() {
	case '{':
		_ = json.Unmarshal(v, &object)
	case '[':
		_ = json.Unmarshal(v, &array)
	}
	for name, field := range object {
		flatten(parts, safetext.Clip(path+"."+name, 1000), field)
	}
	for i, element := range array {
		flatten(parts, path+"["+strconv.Itoa(i)+"]", element)
	}
	if len(object)+len(array) == 0 {
		parts[path] = string(v)
	}
}

// distance counts the values that differ and then, to break ties, their bytes,
// taking each value to have one changed stretch.
func distance(a, b map[string]string) int {
	const perValue = 1 << 20
	total := 0
	for path, x := range a {
		if y := b[path]; x != y {
			prefix, suffix := common(x, y)
			total += perValue + min(len(x)+len(y)-2*(prefix+suffix), perValue/16)
		}
	}
	for path, y := range b {
		if _, both := a[path]; !both {
			total += perValue + min(len(y), perValue/16)
		}
	}
	return total
}

func common(a, b string) (prefix, suffix int) {
	n := min(len(a), len(b))
	for prefix < n && a[prefix] == b[prefix] {
		prefix++
	}
	for suffix < n-prefix && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	return prefix, suffix
}

// around shows the part of value near byte at.
func around(value string, at int) string {
	if value == "" {
		return "nothing"
	}
	from, to := max(0, at-30), min(len(value), at+50)
	for from > 0 && !utf8.RuneStart(value[from]) {
		from--
	}
	text := safetext.Line(strings.ToValidUTF8(value[from:to], ""))
	if from > 0 {
		text = "..." + text
	}
	if to < len(value) {
		text += "..."
	}
	return text
}
