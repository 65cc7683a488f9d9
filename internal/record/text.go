package record

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/internal/values/deep"
)

// Text returns a value as a record holds it: text as it is, and anything else as
// JSON if it can be. Names and fingerprints are made from it, so it must not change.
func Text(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case []byte:
		return string(v)
	case int:
		return strconv.Itoa(v)
	}
	if rv := reflect.ValueOf(v); rv.Kind() == reflect.String {
		return rv.String()
	}
	if text, err := json.Marshal(v, JSON); err == nil {
		return string(text)
	}
	return fmt.Sprintf("%+v", v)
}

// FromText undoes [Text]. After an error, v has as much as could be read.
func FromText[T any](text string, opts ...json.Options) (v T, err error) {
	if b, ok := any(&v).(*[]byte); ok {
		*b = []byte(text)
	} else if rv := reflect.ValueOf(&v).Elem(); rv.Kind() == reflect.String {
		rv.SetString(text)
	} else if err = json.Unmarshal([]byte(text), &v, json.JoinOptions(opts...), JSON); err != nil {
		if s, ok := any(text).(T); ok { // T is an interface, and held text
			return s, nil
		}
	}
	return v, err
}

// Mask hides the secrets in the texts of a case. Every case goes through here on
// its way out of the engine, so no log or format has to think of secrets.
func (c *Case) Mask(masker *secret.Masker, metadata map[string]any) {
	group := masker.Group()
	for _, text := range c.Detail.texts() {
		if *text != "" && (text != &c.Actual || c.Actual != c.Expected) {
			group.Search(*text)
		}
	}
	if !c.empty() || c.Label != nil {
		deep.EachString(&c.Trace, group.Search)
		deep.EachString(c.Label, group.Search)
	}
	if len(metadata) > 0 && c.Reason+c.Error != "" {
		group.Search(Text(metadata)) // a scorer may have quoted it
	}
	if !group.Found() {
		return
	}
	hide, was := group, c.Detail // only this copy has to leave the stack
	c.Detail, c.Label = deep.MapStrings(was, hide.Mask), deep.MapStrings(c.Label, hide.Mask)
	c.Reason, c.Error = hide.MaskParts(was.Reason), hide.MaskParts(was.Error)
	c.Masked = c.Masked || c.Actual != was.Actual
	for i := range was.Steps {
		c.Masked = c.Masked || c.Steps[i].Arguments != was.Steps[i].Arguments
	}
}
