package secret

import "strings"

// findNamed appends the places in text where a credential follows its name.
//
// It parses nothing, but looks to both sides of each ":" and "=". So one rule
// serves JSON, JSON within a JSON string, JSON that is cut off or set in prose,
// URLs, headers, and values as Go or Python print them.
func findNamed(text string, names Names, spans []Span) []Span {
	s := scanner{text: text, names: names, spans: spans}
	// Each mark is searched for on its own, which is many times faster than a loop
	// over the bytes, and again only once the scanner has passed it.
	var next [len(marks)]int
	for i := 0; ; {
		first := len(text)
		for n := range next {
			if next[n] <= i {
				next[n] = indexFrom(text, marks[n], i)
			}
			first = min(first, next[n])
		}
		switch rest := text[first:]; {
		case rest == "":
			return s.spans
		case rest[0] == ':' || rest[0] == '=':
			i = s.atSeparator(first)
		case strings.HasPrefix(rest, "</"):
			s.atClosingTag(first)
		case strings.HasPrefix(rest, "--"):
			i = s.atFlag(first)
		}
		i = max(i, first+1)
	}
}

// marks are what stands next to the name of a credential.
const marks = ":=<-"

// indexFrom returns where mark first stands from i on, or else the end of text.
func indexFrom(text string, mark byte, i int) int {
	if at := strings.IndexByte(text[i:], mark); at >= 0 {
		return i + at
	}
	return len(text)
}

type scanner struct {
	text  string
	names Names
	spans []Span
	// holderEnd is the end of the latest holder: an object with a credential's
	// name, such as "authentication", in which a "key" is no ordinary one.
	holderEnd int
}

// field is the name before a separator.
type field struct {
	name  string
	kind  kind
	quote string // round the name, with the backslashes that escape it
	query bool   // it is a parameter of a URL
}

// atSeparator looks at the ":" or "=" at i, and returns where to go on.
func (s *scanner) atSeparator(i int) int {
	if strings.HasPrefix(s.text[i:], "://") {
		return s.userInfo(i + len("://"))
	}
	f := s.fieldBefore(i)
	if f.kind == ordinary {
		return i
	}
	if f.kind == inHolder {
		f = s.namedBeside(f, i)
	}
	if i < s.holderEnd && (f.kind == inHolder || f.kind == vague || f.kind == likely) {
		f.kind = certain
	}
	if f.query {
		return s.bare(f, i+1)
	}
	i = skipSpace(s.text, i+1, f.quote != "")
	switch rest := s.text[i:]; {
	case strings.HasPrefix(rest, "{"):
		if f.kind >= likely && i >= s.holderEnd {
			s.holderEnd = objectEnd(s.text, i)
		}
		return i
	case strings.HasPrefix(rest, "[") && !strings.HasPrefix(rest, MaskStart):
		i = skipSpace(s.text, i+1, true)
		for quoteAt(s.text, i) != "" {
			i = skipSpace(s.text, s.quoted(f, i), true)
			if !strings.HasPrefix(s.text[i:], ",") {
				return i
			}
			i = skipSpace(s.text, i+1, true)
		}
	case quoteAt(s.text, i) != "":
		return s.quoted(f, i)
	}
	return s.bare(f, i)
}

// namedBeside gives a value the name that its pair has, as in a list of headers:
// {"name": "Authorization", "value": ...}.
func (s *scanner) namedBeside(f field, separator int) field {
	const between = "\\\"', \t\r\n"
	before, isValue := strings.CutSuffix(strings.TrimRight(s.text[:separator], between), "value")
	before = strings.TrimRight(before, between)
	start := len(before)
	for start > 0 && len(before)-start < maxName && isNameByte(before[start-1]) {
		start--
	}
	name := before[start:]
	label, hasColon := strings.CutSuffix(strings.TrimRight(before[:start], between), ":")
	label = strings.TrimRight(label, between)
	isPair := isValue && hasColon && (strings.HasSuffix(label, "name") || strings.HasSuffix(label, "key"))
	if kind := s.names.kindOf(name); isPair && kind >= likely {
		f.name, f.kind = name, kind
	}
	return f
}

// atClosingTag looks at the XML element that ends at i, such as <password>.
func (s *scanner) atClosingTag(i int) {
	name, _, closed := strings.Cut(s.text[i+len("</"):min(len(s.text), i+maxName)], ">")
	if !closed || s.names.kindOf(name) != certain {
		return
	}
	opening := strings.LastIndexByte(s.text[:i], '<')
	if opening < 0 {
		return
	}
	tag, value, _ := strings.Cut(s.text[opening+1:i], ">")
	if tag, _, _ = strings.Cut(tag, " "); tag == name && value != "" && !strings.ContainsAny(value, "\"\\\n") {
		s.hide(name, i-len(value), i, "")
	}
}

// atFlag looks at the option of a command that starts at i, as in --token VALUE,
// and returns where to go on.
func (s *scanner) atFlag(i int) int {
	end := i
	for end < len(s.text) && isNameByte(s.text[end]) {
		end++
	}
	if !strings.HasPrefix(s.text[end:], " ") || strings.HasPrefix(s.text[end:], " -") {
		return end
	}
	name := strings.TrimLeft(s.text[i:end], "-")
	f := field{name: name, kind: s.names.kindOf(name)}
	switch {
	case f.kind != likely && f.kind != certain:
		return end
	case quoteAt(s.text, end+1) != "":
		return s.quoted(f, end+1)
	}
	return s.bare(f, end+1)
}

func (s *scanner) fieldBefore(separator int) (f field) {
	text, end := s.text, separator
	for end > 0 && (text[end-1] == ' ' || text[end-1] == '\t') {
		end--
	}
	if end > 0 && (text[end-1] == '"' || text[end-1] == '\'') {
		closing := end
		end = len(strings.TrimRight(text[:end-1], `\`))
		f.quote = text[end:closing]
	}
	start := end
	for start > 0 && end-start < maxName && isNameByte(text[start-1]) {
		start--
	}
	if start < end && start > 0 && text[start-1] == '\\' { // the end of an escape, such as \n
		if start++; text[start-1] == 'u' {
			start = min(start+4, end)
		}
	}
	f.name = text[start:end]
	if f.kind = s.names.kindOf(f.name); f.kind == ordinary {
		return f
	}
	if before := text[:start]; text[separator] == '=' && end == separator {
		f.query = before == "" || // a form
			strings.HasSuffix(before, "?") || strings.HasSuffix(before, "&") ||
			strings.HasSuffix(before, `\u0026`) || strings.HasSuffix(before, "&amp;")
		f.query = f.query && quoteAt(text, separator+1) == ""
	}
	return f
}

// skipSpace skips blanks and, if lines is set, line ends, escaped or not.
func skipSpace(text string, i int, lines bool) int {
	for i < len(text) {
		escaped := strings.TrimLeft(text[i:], `\`)
		switch c := text[i]; {
		case c == ' ' || c == '\t' || lines && (c == '\n' || c == '\r'):
			i++
		case lines && c == '\\' && escaped != "" && strings.Contains("nrt", escaped[:1]):
			i = len(text) - len(escaped) + 1
		default:
			return i
		}
	}
	return i
}

// quoteAt returns the quotation mark at i, with any backslashes before it.
func quoteAt(text string, i int) string {
	rest := strings.TrimLeft(text[i:], `\`)
	if rest == "" || rest[0] != '"' && rest[0] != '\'' {
		return ""
	}
	return text[i : len(text)-len(rest)+1]
}

// quoted looks at the string that opens at i, and returns where to go on.
func (s *scanner) quoted(f field, i int) int {
	quote := quoteAt(s.text, i)
	start := i + len(quote)
	end, closed := stringEnd(s.text, start, quote)
	// Unless the name has the same quotes, this one may be the end of a string,
	// as in input("Password: ").
	value := s.text[start:end]
	if f.quote != quote && (!closed || value == "" || strings.Contains(" \t\r,:)]}", value[:1])) {
		return start
	}
	if !s.hides(f, start, end) {
		// The value may hold JSON or a URL. Going through it again stays linear,
		// as each level of nesting doubles the backslashes.
		return start
	}
	s.hide(f.name, start, end, "")
	if closed {
		return end + len(quote)
	}
	return end
}

// stringEnd returns the end of the inside of a string. Each level of nesting
// doubles the backslashes and adds one before a quotation mark, so their count
// tells a mark within the string from its own end, and from an outer string's.
func stringEnd(text string, start int, quote string) (end int, closed bool) {
	unit, backslashes := len(quote), 0
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			backslashes++
			continue
		case c == '\n':
			return i, false
		case c != quote[unit-1]:
			if c == '"' && backslashes == 0 { // in single quotes, which a JSON string may hold
				return i, false
			}
		case backslashes%(2*unit) == unit-1:
			return i - (unit - 1), true
		case backslashes%unit != unit-1:
			return i - backslashes, false
		}
		backslashes = 0
	}
	return len(text), false
}

// bare looks at a value without quotes at i, and returns where to go on.
func (s *scanner) bare(f field, i int) int {
	start := i + len(schemeOf(s.text[i:]))
	stops := "\"'`\\&<>()[]{},;"
	if f.kind == cookie {
		stops = "\"'`\\<>[]{}"
	}
	end := start
	for end < len(s.text) && !strings.Contains(stops, s.text[end:end+1]) &&
		(s.text[end] > ' ' || f.kind == cookie && s.text[end] == ' ' && s.text[end-1] == ';') {
		end++
	}
	value := strings.TrimRight(s.text[start:end], ".:")
	switch {
	case value == "":
	case f.query || f.kind == cookie:
		if s.hides(f, start, start+len(value)) {
			s.hide(f.name, start, start+len(value), "")
		}
	case f.quote != "" && strings.Trim(value, digits+"+-.eE") == "":
		if f.kind == certain && len(value) >= 4 && strings.Trim(value, digits) == "" { // a PIN
			s.hide(f.name, start, start+len(value), f.quote)
		}
	case strings.HasPrefix(s.text[end:], "("): // a call in code
	case f.kind == certain && f.quote == "" && s.text[i-1] == ':': // as Go prints a struct or a map
		if value != "true" && value != "false" {
			s.hide(f.name, start, start+len(value), "")
		}
	case distinctive(value) && s.hides(f, start, start+len(value)):
		// Prose has words here, and code has the names of variables.
		inProse := s.text[i-1] == ' ' && !strings.ContainsAny(f.name, "-_")
		if mixed(value) || start > i || !inProse && strings.Trim(value, lower+upper+"_.$") != "" {
			s.hide(f.name, start, start+len(value), "")
		}
	}
	return end
}

// schemeOf returns the "Bearer " or the like with which a value starts.
func schemeOf(value string) string {
	for _, scheme := range []string{"bearer ", "basic ", "token ", "apikey ", "api-key "} {
		if len(value) >= len(scheme) && strings.EqualFold(value[:len(scheme)], scheme) {
			return value[:len(scheme)]
		}
	}
	return ""
}

// hides reports whether the value of a field is a credential.
func (s *scanner) hides(f field, start, end int) bool {
	value := s.text[start:end]
	token := value[len(schemeOf(value)):]
	switch {
	case f.kind == certain:
		return true
	case f.kind == cookie:
		return strings.Contains(value, "=")
	case f.kind == likely && len(token) < len(value):
		return distinctive(token) && !strings.Contains(token, " ")
	case f.kind == likely:
		return opaque(value) && !s.besideLogprob(start, end)
	case f.query:
		return f.kind != inHolder && opaque(value)
	}
	return f.kind == vague && random(value)
}

// besideLogprob reports whether a value is one of a model's own tokens.
func (s *scanner) besideLogprob(start, end int) bool {
	const reach, longestToken = 60, 32
	if end-start > longestToken {
		return false
	}
	near := s.text[max(0, start-reach):min(len(s.text), end+reach)]
	return strings.Contains(near, "logprob") || strings.Contains(near, "logProb")
}

func (s *scanner) hide(name string, start, end int, quote string) {
	start += len(schemeOf(s.text[start:end]))
	if value := s.text[start:end]; value != "" && !isMask(value) {
		s.spans = append(s.spans, Span{start, end, name, quote})
	}
}

// userInfo looks for user:password@ at i, and returns where to go on.
func (s *scanner) userInfo(i int) int {
	end := i
	for end < len(s.text) && s.text[end] > ' ' && !strings.Contains("/?#\"'`\\<>", s.text[end:end+1]) {
		end++
	}
	at := strings.LastIndexByte(s.text[i:end], '@')
	if at < 0 {
		return i
	}
	if user, _, hasPassword := strings.Cut(s.text[i:i+at], ":"); hasPassword {
		s.hide("", i+len(user)+1, i+at, "")
	} else if random(user) {
		s.hide("", i, i+at, "")
	}
	return i + at
}

// objectEnd returns the end of the object that opens at i.
func objectEnd(text string, i int) int {
	for depth := 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return i
}

func isMask(value string) bool {
	rest, found := strings.CutPrefix(value, MaskStart)
	return found && strings.TrimLeft(rest, "#"+digits) == "]"
}
