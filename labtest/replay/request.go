package replay

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// maxBody is the limit, in MiB, on the body of a request or a reply.
const maxBody = 64

type treatment int

const (
	secret treatment = iota + 1
	matched
)

// rules holds what the options say of names, in lower case.
type rules map[string]treatment

func (rules rules) set(names []string, t treatment) {
	for _, name := range names {
		rules[strings.ToLower(name)] = t
	}
}

func (rules rules) of(name string) treatment { return rules[strings.ToLower(name)] }

func (rules rules) hides(name string, byDefault func(string) bool) bool {
	t := rules.of(name)
	return t == secret || t == 0 && byDefault(name)
}

// request is an HTTP request, with its credentials set apart from what identifies it.
type request struct {
	http *http.Request
	sent []byte // the body, as given

	id      string // a hash of the method and the next three
	url     string
	headers map[string]string
	body    []byte

	secrets     wire.Secrets
	secretInURL bool
	vague       url.Values // parameters that were guessed to be credentials
}

// read consumes the body of req. The request is usable for [transport.fail] even with an error.
func (rules rules) read(req *http.Request, environment wire.Secrets) (*request, error) {
	r := &request{http: req}
	for name, values := range req.Header {
		if rules.hides(name, wire.SecretHeader) {
			r.secrets.AddHeader(name, values)
		} else if rules.of(name) == matched {
			if r.headers == nil {
				r.headers = map[string]string{}
			}
			r.headers[http.CanonicalHeaderKey(name)] = strings.Join(values, ", ")
		}
	}

	u := *req.URL
	r.secrets.AddUser(u.User)
	u.User, u.Fragment, u.ForceQuery = nil, "", false
	u.RawQuery = rules.readQuery(r, u.RawQuery)
	inPath := r.secrets.AddPath(u.Path, environment)
	if len(inPath) > 0 {
		u.Path = inPath.Redact(u.Path)
		u.RawPath = u.Path // keeps the mask readable
	}
	r.url = u.String()
	r.secretInURL = req.URL.User != nil || len(u.RawQuery) < len(req.URL.RawQuery) || len(inPath) > 0

	if req.Body != nil {
		defer req.Body.Close()
		var err error
		if r.sent, err = io.ReadAll(wire.Limit(req.Body, maxBody)); err != nil {
			return r, fmt.Errorf("reading the request: %w", err)
		}
	}
	rules.readBody(r)

	h := sha256.New()
	fmt.Fprintf(h, "%q %q %q\n", r.method(), r.url, r.headers)
	h.Write(r.body)
	r.id = hex.EncodeToString(h.Sum(nil)[:10])
	return r, nil
}

func (r *request) method() string { return cmp.Or(r.http.Method, http.MethodGet) }

// readQuery returns a query or a form without its credentials, sorted by name.
// It works on the raw pairs, since url.ParseQuery drops those it cannot read.
func (rules rules) readQuery(r *request, query string) string {
	nameOf := func(pair string) string {
		name, _, _ := strings.Cut(pair, "=")
		return name
	}
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		guessed := rules.hides(name, wire.VagueParam) && rules.of(name) != secret
		if !guessed && !rules.hides(name, wire.SecretParam) {
			return false
		}
		plain, _ := url.QueryUnescape(value)
		r.secrets.Add(value, plain)
		if guessed {
			if r.vague == nil {
				r.vague = url.Values{}
			}
			r.vague.Add(name, value)
		}
		return true
	})
	slices.SortStableFunc(pairs, func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) })
	return strings.Join(pairs, "&")
}

func (rules rules) readBody(r *request) {
	r.body = r.sent
	if len(r.sent) == 0 {
		return
	}
	// Numbers keep their spelling: as floats, two long ids could become one.
	if v := jsontext.Value(r.sent).Clone(); v.Format(jsontext.ReorderRawObjects(true)) == nil {
		r.body = rules.readFields(r, v)
		return
	}
	switch kind, params, _ := mime.ParseMediaType(r.http.Header.Get("Content-Type")); {
	case kind == "application/x-www-form-urlencoded":
		r.body = []byte(rules.readQuery(r, string(r.sent)))
	case params["boundary"] != "": // random each time
		r.body = bytes.ReplaceAll(r.sent, []byte("--"+params["boundary"]), []byte("--boundary"))
	}
}

// readFields returns valid, compact JSON without its top-level credentials.
func (rules rules) readFields(r *request, v jsontext.Value) []byte {
	if v.Kind() != '{' {
		return v
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(v), jsontext.AllowDuplicateNames(true)) // checked already
	_, _ = d.ReadToken()
	var kept [][]byte
	for d.PeekKind() == '"' {
		from := d.InputOffset()
		token, _ := d.ReadToken()
		hidden := rules.hides(token.String(), wire.SecretParam)
		value, _ := d.ReadValue()
		if hidden && value.Kind() == '"' {
			text, _ := jsontext.AppendUnquote(nil, value)
			r.secrets.Add(string(text))
		} else {
			kept = append(kept, bytes.TrimPrefix(v[from:d.InputOffset()], []byte(",")))
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(kept, []byte(",")), []byte("}"))
}

// issued returns the credentials that a reply hands out, as an OAuth server's
// does. The caller needs them, and the recording must not have them.
func (rules rules) issued(reply []byte) wire.Secrets {
	var r request
	if v := jsontext.Value(reply).Clone(); v.IsValid() && v.Compact() == nil {
		rules.readFields(&r, v)
	}
	return r.secrets
}

// stored returns the request as a recording shows it.
func (r *request) stored() storedRequest {
	s := storedRequest{Method: r.method(), URL: r.secrets.Redact(r.url), Headers: r.headers}
	s.content = contentOf([]byte(r.secrets.Redact(string(r.body))))
	return s
}

func quotedNames(v url.Values) string {
	names := slices.Sorted(maps.Keys(v))
	for i, name := range names {
		names[i] = strconv.Quote(name)
	}
	return strings.Join(names, ", ")
}
