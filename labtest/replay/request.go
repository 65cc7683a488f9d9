package replay

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// maxBody is the limit, in MiB, on the body of a request or a reply.
const maxBody = 64

// Parameters and top-level fields with these names are left out of a request,
// where other credentials are masked in place, so it matches with no key too.
// Every stored id depends on these lists: they cannot change.
var (
	droppedNames = []string{
		"apikey", "xapikey", "apitoken", "apisecret", "accesskey", "accesstoken", "authtoken",
		"authorization", "refreshtoken", "idtoken", "clientsecret", "secretkey", "subscriptionkey",
		"xamzsignature", "xamzcredential", "xamzsecuritytoken",
	}
	droppedParams = []string{"key", "token", "auth", "secret", "password", "sig", "signature"}
	separators    = strings.NewReplacer("-", "", "_", "")
)

// requestText is what a request has to match, in a form that no order of keys
// or parameters changes.
type requestText struct {
	method, url string
	headers     string // those named by [Match], sorted, as lines of "Name: value"
	body        string
}

func (r requestText) headerMap() map[string]string {
	headers := map[string]string{}
	for line := range strings.Lines(r.headers) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		headers[name] = value
	}
	return headers
}

func headerLines(headers map[string]string) string {
	var lines []string
	for name, value := range headers {
		lines = append(lines, name+": "+value+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func (r requestText) id() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %q\n", r.method, r.url, r.headerMap())
	var chunk [2048]byte // spares a copy of the whole body
	for rest := r.body; rest != ""; {
		n := copy(chunk[:], rest)
		h.Write(chunk[:n])
		rest = rest[n:]
	}
	return hex.EncodeToString(h.Sum(nil)[:10])
}

func (r requestText) String() string { return r.method + " " + r.url + "\n" + r.headers + r.body }

func (r requestText) hasMask() bool {
	return strings.Contains(r.url, secret.Mask) || strings.Contains(r.body, secret.Mask)
}

// request is an HTTP request, with its credentials set apart from what identifies it.
type request struct {
	http *http.Request
	sent []byte // the body, as given

	plain requestText // less the credentials that are left out
	named requestText // and with masks for those that it names
	id    string      // of named
	// urlWithVariables is plain.url with the values of variables left in its path.
	urlWithVariables string

	secrets     secret.Values // those that were left out
	secretInURL bool
	vague       []guess // parameters that were left out on a guess
	guessed     []guess // values that were masked on a guess
}

// A reader makes requests of a client's HTTP requests.
type reader struct {
	names       secret.Names // from the options
	environment secret.Values
	pieces      pieceCache
}

func (rd *reader) declared(name string) (isSecret, declared bool) {
	isSecret, declared = rd.names[strings.ToLower(name)]
	return isSecret, declared
}

func (rd *reader) drops(name string) bool {
	isSecret, declared := rd.declared(name)
	return isSecret ||
		!declared && slices.Contains(droppedNames, separators.Replace(strings.ToLower(name)))
}

// read consumes the body of req. Even with an error, [transport.fail] can use the request.
func (rd *reader) read(req *http.Request) (*request, error) {
	r := &request{http: req}
	defer func() { secret.Note(r.secrets...) }()
	r.plain.method = cmp.Or(req.Method, http.MethodGet)
	rd.readHeaders(r)
	rd.readURL(r)
	r.named = r.plain
	url := rd.maskNamed(r.plain.url)
	r.named.url, r.guessed = url.masked, url.guessed

	if req.Body != nil {
		defer req.Body.Close()
		size := min(max(req.ContentLength, 0), maxBody<<20) + bytes.MinRead
		body := bytes.NewBuffer(make([]byte, 0, size))
		if _, err := body.ReadFrom(wire.Limit(req.Body, maxBody)); err != nil {
			return r, fmt.Errorf("reading the request: %w", err)
		}
		r.sent = body.Bytes()
	}
	if original := wire.Original(req.Context()); original != nil {
		rd.readBody(r, original)
	} else {
		rd.readBody(r, r.sent)
	}
	r.id = r.named.id()
	return r, nil
}

func (rd *reader) readHeaders(r *request) {
	matched := map[string]string{}
	for name, values := range r.http.Header {
		if isSecret, declared := rd.declared(name); isSecret || !declared && secret.IsHeader(name) {
			r.secrets.AddHeader(name, values)
		} else if declared {
			matched[http.CanonicalHeaderKey(name)] = strings.Join(values, ", ")
		}
	}
	r.plain.headers = headerLines(matched)
}

func (rd *reader) readURL(r *request) {
	given := r.http.URL
	u := *given
	r.secrets.AddUser(u.User)
	u.User, u.Fragment, u.ForceQuery = nil, "", false
	u.RawQuery = rd.readQuery(r, u.RawQuery)
	maskPath := func(variables secret.Values) (string, bool) {
		masked := u
		found := r.secrets.AddPath(u.Path, variables)
		if len(found) > 0 {
			masked.Path = found.Redact(u.Path)
			masked.RawPath = masked.Path // keeps the mask readable
		}
		return masked.String(), len(found) > 0
	}
	r.urlWithVariables, _ = maskPath(nil)
	r.plain.url, r.secretInURL = maskPath(rd.environment)
	r.secretInURL = r.secretInURL || given.User != nil || len(u.RawQuery) < len(given.RawQuery)
}

// readQuery returns a query or a form sorted by name, less what is left out. It
// works on the raw pairs, since url.ParseQuery drops those it cannot read.
func (rd *reader) readQuery(r *request, query string) string {
	nameOf := func(pair string) string {
		name, _, _ := strings.Cut(pair, "=")
		return name
	}
	pairs := strings.Split(query, "&")
	slices.SortStableFunc(pairs, func(a, b string) int { return cmp.Compare(nameOf(a), nameOf(b)) })
	return strings.Join(slices.DeleteFunc(pairs, func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		_, declared := rd.declared(name)
		if !declared && slices.Contains(droppedParams, strings.ToLower(name)) {
			r.vague = append(r.vague, guess{name, value})
		} else if !rd.drops(name) {
			return false
		}
		plain, _ := url.QueryUnescape(value)
		r.secrets.Add(value, plain)
		return true
	}), "&")
}

func (rd *reader) readBody(r *request, body []byte) {
	if len(body) == 0 || rd.readObject(r, body) {
		return
	}
	text, isJSON := canonical(body)
	switch kind, params, _ := mime.ParseMediaType(r.http.Header.Get("Content-Type")); {
	case isJSON:
	case kind == "application/x-www-form-urlencoded":
		text = rd.readQuery(r, string(body))
	case params["boundary"] != "": // random each time
		text = strings.ReplaceAll(string(body), "--"+params["boundary"], "--boundary")
	default:
		text = string(body)
	}
	whole := rd.maskNamed(text)
	r.plain.body, r.named.body = text, whole.masked
	r.guessed = append(r.guessed, whole.guessed...)
}

// A piece is part of a request.
type piece struct {
	plain, masked string
	guessed       []guess
}

// maskNamed masks the credentials that a text names, and notes them for the process.
func (rd *reader) maskNamed(text string) piece {
	spans := rd.names.Find(text)
	secret.NoteSpans(text, spans)
	p := piece{plain: text, masked: secret.Replace(text, spans)}
	for _, s := range spans {
		if _, declared := rd.declared(s.Name); !declared {
			p.guessed = append(p.guessed, guess{s.Name, text[s.Start:s.End]})
		}
	}
	return p
}
