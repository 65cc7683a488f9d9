// Package genkit checks capture and labotel against Genkit. It is apart from
// compat/agents because Genkit and Anthropic's SDK need versions of
// invopop/jsonschema that do not build together.
package genkit
