package view

import (
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// guard keeps other sites' pages away from the viewer. Listening on loopback is
// not enough, because the user's own browser will send requests for any page.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		// A page has a stricter policy of its own, which a meta element cannot give this rule.
		h.Set("Content-Security-Policy", "frame-ancestors 'none'")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		if why := objection(r); why != "" {
			http.Error(w, "labreport view "+why, http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func objection(r *http.Request) string {
	// Any other name may be a site's that was pointed at this machine. Any port
	// will do, since a tunnel may change it.
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host) {
		return "answers only to 127.0.0.1 and localhost"
	}
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	// A link that the user follows shows the other site nothing.
	followsLink := reads && r.Header.Get("Sec-Fetch-Dest") == "document"
	ownPage := slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site"))
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host || !ownPage && !followsLink {
		return "answers no other site's page"
	}
	// No form can send this type, and no other site's script without asking first.
	if sent, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); !reads && sent != "application/json" {
		return "takes only JSON"
	}
	return ""
}
