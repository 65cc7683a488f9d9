package secret

import "strings"

// minLength is the shortest value that is masked wherever it stands.
const minLength = 6

const (
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits = "0123456789"
)

// distinctive reports whether a value is more than a short word or number. Local
// servers are given keys such as "ollama" or "anything", and masking those would
// garble answers that use the word.
func distinctive(value string) bool {
	if len(value) < minLength || strings.Contains(Mask, value) {
		return false
	}
	afterCapital := value
	if strings.Contains(upper, value[:1]) {
		afterCapital = value[1:]
	}
	return !madeOf(afterCapital, lower, 12) && !madeOf(value, upper, 12) && !madeOf(value, digits, 8)
}

func madeOf(s, alphabet string, atMost int) bool {
	return len(s) <= atMost && strings.Trim(s, alphabet) == ""
}

// opaque reports whether a value is one unbroken token that is no plain word.
func opaque(value string) bool {
	return len(value) >= 8 && distinctive(value) && strings.ContainsAny(value, lower+upper+digits) &&
		!strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' })
}

// random reports whether a value has a long stretch of mixed letters and digits,
// as a generated key has, and a name, a path or a UUID has not.
func random(value string) bool {
	const stretch = 16
	if !opaque(value) || strings.HasPrefix(value, "/") || strings.Contains(value, "://") {
		return false
	}
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isAlnum(byte(r)) }) {
		if len(part) >= stretch && mixed(part) {
			return true
		}
	}
	return false
}

func mixed(s string) bool {
	return strings.ContainsAny(s, digits) && strings.ContainsAny(s, lower+upper)
}

func isAlnum(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

func isNameByte(c byte) bool { return isAlnum(c) || c == '_' || c == '-' }
