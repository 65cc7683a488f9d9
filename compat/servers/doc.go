// Package servers tests the model clients against real llama.cpp and Ollama,
// which it starts on loopback. Their model has random weights: the text is
// gibberish, while the wire format, usage, schemas and errors are real.
//
// The programs llama-server and ollama have to be on the PATH. Install them in
// separate conda environments: in one, Ollama crashes as it loads a model.
package servers
