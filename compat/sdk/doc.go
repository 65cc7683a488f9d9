// Package sdk tests labtest against the official OpenAI and Anthropic SDKs. It
// is a module of its own because they take minutes to compile.
package sdk
