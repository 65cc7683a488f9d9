// Package agents checks capture against the providers' SDKs and eino. It is a
// module of its own so that their dependencies reach no user.
package agents
