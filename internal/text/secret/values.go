package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Values is a few credentials, such as those of one request.
type Values []string

// Environment returns the values of the variables that are named like credentials.
func Environment() (v Values) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if value = strings.TrimSpace(value); isVariable(name, value) {
			v.Add(value)
		}
	}
	return v
}

// Add adds values as credentials.
func (v *Values) Add(values ...string) {
	for _, value := range values {
		if value != "" && value != Mask {
			*v = append(*v, value)
		}
	}
}

// AddHeader adds the credentials in a header's values, less any scheme such as "Bearer".
func (v *Values) AddHeader(name string, values []string) {
	for _, value := range values {
		scheme, rest, hasScheme := strings.Cut(value, " ")
		switch rest = strings.TrimSpace(rest); {
		case strings.EqualFold(name, "Cookie") && strings.Contains(value, "="):
			for cookie := range strings.SplitSeq(value, ";") {
				_, value, _ := strings.Cut(cookie, "=")
				v.Add(strings.Trim(value, `" `))
			}
		case strings.EqualFold(scheme, "Basic") && hasScheme:
			pair, _ := base64.StdEncoding.DecodeString(rest)
			_, password, _ := strings.Cut(string(pair), ":")
			v.Add(rest, password)
		case hasScheme:
			v.Add(rest)
		case !strings.EqualFold(scheme, "Bearer"):
			v.Add(value)
		}
	}
}

// AddUser adds the credentials in a URL's user part.
func (v *Values) AddUser(user *url.Userinfo) {
	if user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		v.Add(cmp.Or(password, user.Username()), basic)
	}
}

// minPathKey is the shortest credential that is looked for in a path. Anything
// shorter may be there by chance, and masking it would make two paths one.
const minPathKey = 16

// A path gives its credentials no name, so they are known by the prefixes of the
// providers and a long random stretch, which no slug has.
var keyShape = regexp.MustCompile(
	`\b(?:sk[-_]|gsk_|hf_|xai-|pplx-|nvapi-|AIza)[\w-]*[[:alnum:]]{16}[\w-]*`)

// AddPath adds the credentials in a URL's path: those already added, those
// among others, and any that is shaped like a provider's key. It returns them.
func (v *Values) AddPath(path string, others Values) Values {
	found := Values(keyShape.FindAllString(path, -1))
	for _, value := range slices.Concat(*v, others) {
		if len(value) >= minPathKey && strings.Contains(path, value) {
			found.Add(value)
		}
	}
	v.Add(found...)
	return found
}

// Scrub masks the values in the text of an error.
func (v Values) Scrub(text string) string {
	return maskForms(text, v.forms(func(value string) bool { return len(value) >= 4 }))
}

// Redact masks the values in a prompt or an answer. Unlike [Values.Scrub] it
// spares a key that is only a short word or number.
func (v Values) Redact(text string) string { return maskForms(text, v.Forms()) }

// Forms returns the texts that [Values.Redact] masks, the longest first.
func (v Values) Forms() []string { return v.forms(distinctive) }

func (v Values) forms(hide func(string) bool) (forms []string) {
	for _, value := range v {
		if hide(value) {
			forms = append(forms, formsOf(value)...)
		}
	}
	// One value may hold another.
	slices.SortStableFunc(forms, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(forms)
}

func maskForms(text string, forms []string) string {
	for _, form := range forms {
		text = strings.ReplaceAll(text, form, Mask)
	}
	return text
}

// ScrubError returns err with its text scrubbed. It still unwraps to err.
func (v Values) ScrubError(err error) error {
	if text := v.Scrub(err.Error()); text != err.Error() {
		return scrubbed{text, err}
	}
	return err
}

type scrubbed struct {
	text string
	err  error
}

func (e scrubbed) Error() string { return e.text }
func (e scrubbed) Unwrap() error { return e.err }

// formsOf returns the ways in which a value gets written: as it is, in a URL, in
// HTML, and in a string of JSON or Go, which may itself be in such a string.
func formsOf(value string) []string {
	forms := []string{value}
	if !strings.ContainsFunc(value, func(r rune) bool { return r > 'z' || !isNameByte(byte(r)) }) {
		return forms
	}
	const maxNesting = 3
	for range maxNesting {
		for _, form := range forms {
			inJSON, _ := json.Marshal(form)
			for _, quoted := range []string{string(inJSON), strconv.Quote(form)} {
				inner := quoted[1 : len(quoted)-1]
				forms = append(forms, inner, strings.ReplaceAll(inner, "/", `\/`))
			}
		}
		slices.Sort(forms)
		forms = slices.Compact(forms)
	}
	inUser := strings.TrimPrefix(url.UserPassword("", value).String(), ":")
	inPath := (&url.URL{Path: value}).EscapedPath()
	return append(forms,
		url.QueryEscape(value), url.PathEscape(value), inPath, inUser, html.EscapeString(value))
}

// unescape returns the value of the inside of a JSON string.
func unescape(inner string) string {
	var value string
	if !strings.Contains(inner, `\`) || json.Unmarshal([]byte(`"`+inner+`"`), &value) != nil {
		return inner
	}
	return value
}
