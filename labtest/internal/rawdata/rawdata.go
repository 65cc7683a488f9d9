// Package rawdata tells binary data from text. A model that is sent binary data
// as text cannot read it, and answers all the same, so it has to be refused.
package rawdata

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/golabtest/go-labtest/labtest/internal/walk"
)

// MediaType returns the type of the media file that data starts, or "".
func MediaType(data string) string {
	switch {
	case strings.HasPrefix(data, "\x89PNG\r\n\x1a\n"):
		return "image/png"
	case strings.HasPrefix(data, "\xff\xd8\xff"):
		return "image/jpeg"
	case strings.HasPrefix(data, "GIF87a"), strings.HasPrefix(data, "GIF89a"):
		return "image/gif"
	case len(data) >= 12 && data[:4] == "RIFF" && data[8:12] == "WEBP":
		return "image/webp"
	case strings.HasPrefix(data, "%PDF-"):
		return "application/pdf"
	}
	return ""
}

var texts = walk.Search{Wants: func(t reflect.Type) bool {
	return t.Kind() == reflect.String || t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]()
}}

// Check returns an error if v is or holds binary data that is not a media.File:
// a string or []byte of raw bytes, or of a media file in base64. The error reads
// on from a subject, as in "the input " + err.Error().
func Check(v any) error {
	for _, value := range texts.In(v) {
		if err := checkText(value.Convert(reflect.TypeFor[string]()).String()); err != nil {
			return err
		}
	}
	return nil
}

func checkText(s string) error {
	const advice = "which a model cannot read as text: " +
		"make an image or a PDF a media.File, and leave other binary data out"
	if isBinary(s) {
		return fmt.Errorf("holds %d bytes of binary data, %s", len(s), advice)
	}
	if mediaType := encodedMedia(s); mediaType != "" {
		return fmt.Errorf("holds a file (%s) in base64, %s", mediaType, advice)
	}
	return nil
}

// isBinary lets through text with a stray byte, such as a character cut in two,
// and short values, such as a hash.
func isBinary(s string) bool {
	const shortest, oneOddByteIn = 256, 4
	odd := 0
	for i, r := range s {
		invalid := r == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD")
		if invalid || r < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1b", r) {
			odd++
		}
	}
	if MediaType(s) != "" { // prose too can start with "GIF89a"
		return odd > 0 || strings.Contains(s, "%%EOF")
	}
	return len(s) >= shortest && odd*oneOddByteIn >= len(s)
}

// encodedMedia returns the type of a media file that s holds in base64, as all
// of s or as a long part of it. An icon inside a page of HTML is neither.
func encodedMedia(s string) string {
	const shortest, longPart = 64, 16 << 10
	whole := strings.TrimSpace(s)
	if header, rest, ok := strings.Cut(whole, ";base64,"); ok && strings.HasPrefix(header, "data:") {
		whole = rest
	}
	for run := range strings.FieldsFuncSeq(whole, notBase64) {
		if run = strings.TrimSpace(run); len(run) < shortest || len(run) < min(len(whole), longPart) {
			continue
		}
		head, _ := base64.StdEncoding.DecodeString(run[:16])
		if mediaType := MediaType(string(head)); mediaType != "" {
			return mediaType
		}
	}
	return ""
}

// notBase64 counts line ends as base64, which is often wrapped.
func notBase64(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && r != '+' && r != '/' && r != '=' && r != '\n' && r != '\r'
}
