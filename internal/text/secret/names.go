package secret

import (
	"regexp"
	"strings"
)

// A kind is how sure a name makes it that its value is a credential.
type kind int

const (
	ordinary kind = iota
	inQuery       // a credential only as a parameter of a URL, as "sig" is
	inHolder      // a credential only within a holder, as "value" is
	vague         // often an ordinary argument, as "key" is
	likely        // a credential unless its value reads as words, as "token" is
	cookie
	certain
)

// Names are compared in lower case, without "-" and "_".
var (
	wholeNames = map[string]kind{
		"sig": inQuery, "signature": inQuery, "appid": inQuery,
		"value": inHolder, "pass": inHolder, "old": inHolder, "new": inHolder,
		"key":  vague,
		"auth": likely, "authentication": likely, "authorization": likely, "bearer": likely,
		"proxyauthorization": likely, "jwt": likely, "pwd": vague,
		"assertion": likely, "clientassertion": likely,
		"cookie": cookie, "setcookie": cookie,
		"xamzsignature": certain, "xamzcredential": certain, "xgoogsignature": certain,
	}
	// The first ending that fits decides.
	endings = []struct {
		kind  kind
		names []string
	}{
		{ordinary, []string{
			"pagetoken", "nexttoken", "continuationtoken", "paginationtoken", "cursortoken",
			"synctoken", "resumetoken", "idempotencytoken", "maxtoken", "firsttoken", "pertoken",
			"eostoken", "bostoken", "padtoken", "unktoken", "stoptoken",
		}},
		{certain, []string{
			"password", "passwd", "passphrase", "secret", "apikey", "accesskey", "secretkey",
			"privatekey", "authkey", "subscriptionkey", "apitoken", "accesstoken", "authtoken",
			"authorizationtoken", "refreshtoken", "idtoken", "bearertoken", "sessiontoken",
			"securitytoken", "subjecttoken", "apikeys", "passwords",
		}},
		{likely, []string{"token", "credential", "credentials", "secrets"}},
	}
)

// maxName is the longest name that is looked at.
const maxName = 64

func (n Names) kindOf(name string) kind {
	if len(n) > 0 {
		if isSecret, declared := n[strings.ToLower(name)]; isSecret {
			return certain
		} else if declared {
			return ordinary
		}
	}
	return kindOf(name)
}

func kindOf(name string) kind {
	var buffer [maxName]byte
	folded := buffer[:0]
	for _, c := range []byte(name[max(0, len(name)-maxName):]) {
		if isAlnum(c) {
			folded = append(folded, c|0x20)
		}
	}
	if k, ok := wholeNames[string(folded)]; ok {
		return k
	}
	for _, group := range endings {
		for _, ending := range group.names {
			from := len(folded) - len(ending)
			if from >= 0 && folded[from] == ending[0] && string(folded[from:]) == ending {
				return group.kind
			}
		}
	}
	return ordinary
}

// IsParam reports whether a query parameter or a field of this name holds a credential.
func IsParam(name string) bool {
	return kindOf(name) == certain || strings.EqualFold(name, "authorization")
}

// IsVagueParam reports whether a query parameter of this name often holds a
// credential, but may be an ordinary argument.
func IsVagueParam(name string) bool {
	k := kindOf(name)
	return !IsParam(name) && (k == inQuery || k == vague || k == likely)
}

var (
	headerWords = regexp.MustCompile(
		`(?i)auth|key|token|secret|password|credential|signature|cookie`)
	harmlessHeader = regexp.MustCompile(
		`(?i)author$|(idempotency|cache|partition|routing)-key|(page|continuation|max)-token`)
	variableWords = regexp.MustCompile(`(?i)(^|_)(key|token|secret|pass|pat|auth)(_|$)`)
)

// IsHeader reports whether a header of this name holds a credential.
func IsHeader(name string) bool {
	return headerWords.MatchString(name) && !harmlessHeader.MatchString(name)
}

// isVariable reports whether an environment variable holds a credential.
func isVariable(name, value string) bool {
	k := kindOf(name)
	// GOOGLE_APPLICATION_CREDENTIALS and its like name a file.
	return k == certain || k == likely && !strings.HasSuffix(strings.ToUpper(name), "S") ||
		(k == likely || variableWords.MatchString(name)) && random(value)
}
