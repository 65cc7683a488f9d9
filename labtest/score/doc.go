// Package score grades an agent's outputs.
package score
