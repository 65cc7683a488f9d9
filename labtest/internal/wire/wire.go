// Package wire is what the model clients and the recorder both need of HTTP:
// pooled connections, size limits, event streams and the care of credentials.
package wire

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/text/secret"
)

// Transport keeps every connection for reuse. The standard one keeps two a
// host, so most calls of a concurrent run would pay for a handshake.
var Transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
	ForceAttemptHTTP2:   true,
	MaxIdleConnsPerHost: 1 << 16,
	IdleConnTimeout:     90 * time.Second,
	TLSHandshakeTimeout: 10 * time.Second,
}

// Offline is a transport that can tell that it reaches no server, so that
// there is no rate to limit.
type Offline interface{ Offline() bool }

type final struct{ error }

func (f final) Unwrap() error { return f.error }

// Final marks err as one that trying again cannot mend.
func Final(err error) error { return final{err} }

// IsFinal reports whether err was marked by [Final].
func IsFinal(err error) bool { return errors.As(err, new(final)) }

// Cause strips the URL, which may hold a key, from an error of an [http.Client].
func Cause(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return Cause(e.Err)
	}
	return err
}

// Credentials returns those in a request's headers and URL, but for its path.
func Credentials(header http.Header, u *url.URL) (values secret.Values) {
	for name, sent := range header {
		if secret.IsHeader(name) {
			values.AddHeader(name, sent)
		}
	}
	for name, sent := range u.Query() {
		if secret.IsParam(name) || secret.IsVagueParam(name) {
			values.Add(sent...)
		}
	}
	values.AddUser(u.User)
	return values
}

// Limit returns a reader that fails, finally, once r has given more than mib MiB.
func Limit(r io.Reader, mib int) io.Reader { return &limited{r, mib, mib << 20} }

type limited struct {
	r         io.Reader
	mib, left int
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.left -= n; l.left < 0 {
		return 0, Final(fmt.Errorf("the body is larger than the limit of %d MiB", l.mib))
	}
	return n, err
}

// Redirect is an [http.Client.CheckRedirect] that stays on the first request's
// scheme, host and port. The standard policy hands a header such as X-Api-Key
// to any host.
func Redirect(next *http.Request, via []*http.Request) error {
	from, to := via[0].URL, next.URL
	if from.Scheme != to.Scheme || !strings.EqualFold(from.Host, to.Host) {
		return Final(fmt.Errorf("refused a redirect to %s://%s, since credentials go to no other host: "+
			"if you trust it, use it as the base URL", to.Scheme, to.Host))
	}
	if len(via) >= 10 {
		return Final(errors.New("stopped after 10 redirects"))
	}
	return nil
}
