package scope

import "context"

// Declared is what the scorers say of themselves while the cases are checked,
// before any agent call. It serves to refuse a mistyped gate early. No result
// depends on it, since a user's wrapper need not pass a check on.
type Declared struct {
	Parts    map[string]bool // the names in score.<name>
	Labels   map[string]bool // those expected, if a scorer classifies
	Readable bool            // a scorer looks for an answer, which gives "unreadable"
	// Open is set if a scorer is the user's own, and so may return anything.
	Open bool
	// Expected replaces the expected output of the case being checked.
	Expected any
}

type declaredKey struct{}

// WithDeclared returns a context for checks, and where they leave what they
// declare. Checks run one at a time.
func WithDeclared(ctx context.Context) (context.Context, *Declared) {
	d := &Declared{Parts: map[string]bool{}, Labels: map[string]bool{}}
	return context.WithValue(ctx, declaredKey{}, d), d
}

// Declare lets a check say something of its scorer. It does nothing unless the
// context is from [WithDeclared].
func Declare(ctx context.Context, say func(*Declared)) {
	if d, ok := ctx.Value(declaredKey{}).(*Declared); ok {
		say(d)
	}
}
