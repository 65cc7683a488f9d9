// Package media lets an image or a PDF be a case's input or output, or any part
// of one.
//
//	type Question struct {
//		Photo media.File `json:"photo"`
//		Text  string     `json:"text"`
//	}
//
// Make a [File] with [New] or [Read], or let labtest.LoadAs read it from a path in
// a dataset. Models and judges get it as a real image or document, and a report
// stores it once.
//
// As text or JSON a File is a short reference, such as
// [image/png 5120 bytes sha256:9f86…], and never its bytes. So the names of cases,
// baselines and golden files stay small, and still change when the file does.
package media
