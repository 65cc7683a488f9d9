package wire

import "github.com/golabtest/go-labtest/internal/secret"

// Secrets is [secret.Values].
type Secrets = secret.Values

// These are package secret's.
var (
	SecretParam  = secret.IsParam
	VagueParam   = secret.IsVagueParam
	SecretHeader = secret.IsHeader
	Environment  = secret.Environment
)
