package secret

import "unicode/utf8"

// A Group masks texts that belong together, such as those of one case, where one
// may name a credential that another holds with no name. Search every text first.
type Group struct {
	masker *Masker
	values []string
	whole  *index
	parts  map[string]bool
}

// Group returns an empty Group.
func (m *Masker) Group() Group { return Group{masker: m} }

// Search remembers the credentials in a text.
func (g *Group) Search(text string) {
	for _, s := range g.masker.Find(text, nil) {
		g.values = append(g.values, text[s.Start:s.End], unescape(text[s.Start:s.End]))
	}
}

// Found reports whether there is anything to mask.
func (g *Group) Found() bool { return len(g.values) > 0 }

// Mask is [Masker.Mask], and also hides what was found in any other text, unless
// that is only a short word or number.
func (g *Group) Mask(text string) string { return g.maskValues(g.masker.Mask(text)) }

func (g *Group) maskValues(text string) string {
	if g.whole == nil {
		g.whole = new(index)
		g.whole.add(g.values)
	}
	return Replace(text, merge(g.whole.find(text, nil)))
}

// minPart is the shortest part of a credential that is recognised.
const minPart = 8

// MaskParts is Mask for a text that quotes the others, as a scorer's reason or a
// diff does, and may have cut a credential in doing so. It hides any part of one of
// eight bytes or more, and a shorter credential if it stands in quotes.
func (g *Group) MaskParts(text string) string {
	text = g.masker.Mask(text)
	if g.parts == nil {
		g.parts = map[string]bool{}
		for _, value := range g.values {
			for _, form := range formsOf(value) {
				for i := 0; i == 0 || i+minPart <= len(form); i++ {
					g.parts[form[i:min(i+minPart, len(form))]] = true
				}
			}
		}
	}
	var spans []Span
	for i := range len(text) {
		if i+minPart <= len(text) && g.parts[text[i:i+minPart]] {
			spans = append(spans, wholeRunes(text, i, i+minPart))
		}
		for end := i + 1; i > 0 && text[i-1] == '"' && end < min(i+minPart, len(text)); end++ {
			if text[end] == '"' && g.parts[text[i:end]] {
				spans = append(spans, Span{Start: i, End: end})
			}
		}
	}
	// Whole values go last, as hiding one could leave too little of a part to recognise.
	return g.maskValues(Replace(text, merge(spans)))
}

func wholeRunes(text string, start, end int) Span {
	for back := 1; back < utf8.UTFMax && start > 0 && !utf8.RuneStart(text[start]); back++ {
		start--
	}
	for on := 1; on < utf8.UTFMax && end < len(text) && !utf8.RuneStart(text[end]); on++ {
		end++
	}
	return Span{Start: start, End: end}
}

// MaskQuoting returns a message that quotes from sources, with no credential of
// its own and no part of one of theirs.
func (m *Masker) MaskQuoting(message string, sources ...string) string {
	g := m.Group()
	for _, source := range sources {
		g.Search(source)
	}
	g.Search(message)
	return g.MaskParts(message)
}
