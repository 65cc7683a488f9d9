package wire

import "context"

type originalKey struct{}

// WithOriginal marks a request as the rewording of one that the server refused.
// A refusal is not recorded, so a replay will ask in the original words: a
// recorder has to file the reply under that body.
func WithOriginal(ctx context.Context, body []byte) context.Context {
	return context.WithValue(ctx, originalKey{}, body)
}

// Original returns the body that was given to [WithOriginal], or nil.
func Original(ctx context.Context) []byte {
	body, _ := ctx.Value(originalKey{}).([]byte)
	return body
}
