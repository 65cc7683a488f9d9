package wire

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Mask stands where a credential was.
const Mask = "[redacted]"

var (
	headerWords    = regexp.MustCompile(`(?i)auth|key|token|secret|password|credential|signature|cookie`)
	harmlessHeader = regexp.MustCompile(`(?i)author$|(idempotency|cache|partition|routing)-key|(page|continuation|max)-token`)
	secretVariable = regexp.MustCompile(`(?i)(^|_)(api_?key|token|secret|password|(access|secret|auth)_key)$`)
	// A parameter is matched whole: page_token and max_tokens are no credentials.
	secretParams = []string{
		"apikey", "xapikey", "apitoken", "apisecret", "accesskey", "accesstoken", "authtoken", "authorization",
		"refreshtoken", "idtoken", "clientsecret", "secretkey", "subscriptionkey", "xamzsignature", "xamzcredential", "xamzsecuritytoken",
	}
	vagueParams = []string{"key", "token", "auth", "secret", "password", "sig", "signature"}
	separators  = strings.NewReplacer("-", "", "_", "")

	// Local servers are given keys such as "ollama" or "anything". Masking
	// those would garble answers that use the word.
	placeholder = regexp.MustCompile(`^(.{0,5}|[A-Z]?[a-z]{0,12}|[A-Z]{0,12}|[0-9]{0,8})$`)
)

// SecretParam reports whether a query parameter or a field of this name holds a credential.
func SecretParam(name string) bool {
	return slices.Contains(secretParams, separators.Replace(strings.ToLower(name)))
}

// VagueParam reports whether a query parameter of this name often holds a
// credential, but may be an ordinary argument.
func VagueParam(name string) bool { return slices.Contains(vagueParams, strings.ToLower(name)) }

// SecretHeader reports whether a header of this name holds a credential.
func SecretHeader(name string) bool {
	return headerWords.MatchString(name) && !harmlessHeader.MatchString(name)
}

// Secrets is the credentials of one request.
type Secrets []string

// Add notes values as credentials.
func (s *Secrets) Add(values ...string) {
	for _, v := range values {
		if v != "" {
			*s = append(*s, v)
		}
	}
}

// AddHeader notes the credentials in a header's values, less any scheme such as "Bearer".
func (s *Secrets) AddHeader(name string, values []string) {
	for _, v := range values {
		if cookies, err := http.ParseCookie(v); err == nil && strings.EqualFold(name, "Cookie") {
			for _, c := range cookies {
				s.Add(c.Value)
			}
		} else if scheme, rest, found := strings.Cut(v, " "); found {
			s.Add(strings.TrimSpace(rest))
			_, password, _ := (&http.Request{Header: http.Header{"Authorization": {v}}}).BasicAuth()
			s.Add(password)
		} else if !strings.EqualFold(scheme, "Bearer") {
			s.Add(v)
		}
	}
}

// AddUser notes the credentials in a URL's user part.
func (s *Secrets) AddUser(user *url.Userinfo) {
	if user != nil {
		password, _ := user.Password()
		s.Add(cmp.Or(password, user.Username()))
		basic := http.Request{Header: http.Header{}}
		basic.SetBasicAuth(user.Username(), password)
		s.Add(strings.TrimPrefix(basic.Header.Get("Authorization"), "Basic "))
	}
}

// minPathKey is the shortest credential that is looked for in a path. Anything
// shorter may be there by chance, and masking it would make two paths one.
const minPathKey = 16

// A path gives its credentials no name, so they are known by the prefixes of the
// providers and a long random stretch, which no slug has.
var keyShape = regexp.MustCompile(`\b(?:sk[-_]|gsk_|hf_|xai-|pplx-|nvapi-|AIza)[\w-]*[[:alnum:]]{16}[\w-]*`)

// Environment returns the values of the variables that are named like credentials.
func Environment() (s Secrets) {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); secretVariable.MatchString(name) {
			s.Add(strings.TrimSpace(value))
		}
	}
	return s
}

// AddPath notes the credentials in a URL's path: those already noted, those
// among others, and any that is shaped like a provider's key. It returns them.
func (s *Secrets) AddPath(path string, others Secrets) Secrets {
	found := Secrets(keyShape.FindAllString(path, -1))
	for _, secret := range slices.Concat(*s, others) {
		if len(secret) >= minPathKey && strings.Contains(path, secret) {
			found.Add(secret)
		}
	}
	s.Add(found...)
	return found
}

// Scrub masks the credentials in the text of an error.
func (s Secrets) Scrub(text string) string {
	return s.mask(text, func(secret string) bool { return len(secret) >= 4 })
}

// Redact masks the credentials in a prompt or an answer. Unlike
// [Secrets.Scrub] it spares a key that is only a short word or number.
func (s Secrets) Redact(text string) string { return s.mask(text, distinctive) }

func distinctive(secret string) bool { return len(secret) > 13 || !placeholder.MatchString(secret) }

func (s Secrets) mask(text string, hide func(string) bool) string {
	for _, form := range s.forms(hide) {
		text = strings.ReplaceAll(text, form, Mask)
	}
	return text
}

// forms returns the ways to write the secrets that are to be hidden.
func (s Secrets) forms(hide func(string) bool) (forms []string) {
	// Longest first, since one secret may hold another.
	for _, secret := range slices.SortedFunc(slices.Values(s), func(a, b string) int { return len(b) - len(a) }) {
		if hide(secret) {
			quoted, _ := json.Marshal(secret)
			inJSON := string(quoted[1 : len(quoted)-1])
			forms = append(forms, secret, url.QueryEscape(secret), url.PathEscape(secret), inJSON, strings.ReplaceAll(inJSON, "/", `\/`))
		}
	}
	return slices.Compact(forms)
}

// ScrubError returns err with its text scrubbed. It still unwraps to err.
func (s Secrets) ScrubError(err error) error {
	if text := s.Scrub(err.Error()); text != err.Error() {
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
