package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/fatih/color"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/style"
	"github.com/golabtest/go-labtest/internal/files/disk"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// outputs is where a command writes its T, by -format and -o.
type outputs[T any] struct {
	formats render.Formats[T]
	stdout  render.Format[T]
	files   []file[T]
	all     bool
	hush    bool // leave out the text on standard output
}

type file[T any] struct {
	path string
	render.Format[T]
}

func newOutputs[T any](f flags, formats render.Formats[T]) *outputs[T] {
	o := &outputs[T]{formats: formats, stdout: formats[0]}
	help := "the `format` of standard output: " + formats.Names() + " (default " + o.stdout.Name + ")"
	f.Func("format", help, func(name string) (err error) {
		o.stdout, err = formats.Named(name)
		return err
	})
	f.Func("o", "also write this `file`, in the format that its extension names (repeatable)", o.add)
	f.BoolVar(&o.all, "all", false, "show every metric, gate and failing case, with nothing cut")
	return o
}

func (o *outputs[T]) add(path string) error {
	format, err := o.formats.ForFile(path)
	o.files = append(o.files, file[T]{path, format})
	return err
}

// spare refuses to write over an input, which may hold more than the output will.
func (o *outputs[T]) spare(inputs []string) error {
	for _, f := range o.files {
		out, err := os.Stat(f.path)
		for _, input := range inputs {
			if in, inErr := os.Stat(input); err == nil && inErr == nil && os.SameFile(in, out) {
				return fmt.Errorf("-o %s would replace the input %s: choose another name", f.path, input)
			}
		}
	}
	return nil
}

func (o *outputs[T]) isText() bool { return o.stdout.Name == o.formats[0].Name }

// say prints safe lines for a person: after the text on standard output, or out
// of the way of any other format.
func (o *outputs[T]) say(lines ...string) {
	w := os.Stderr
	if o.isText() {
		w = os.Stdout
	}
	for _, line := range lines {
		fmt.Fprintln(w, line)
	}
}

// write writes every output that it can, even after one has failed.
func (o *outputs[T]) write(v *T, spool *record.Spool) error {
	var errs []error
	fill := func(w style.Writer, format render.Format[T]) error {
		w.All = o.all
		return errors.Join(format.Write(w, v), spool.Err())
	}
	for _, f := range o.files {
		errs = append(errs, disk.Stream(f.path, func(w io.Writer) error {
			return fill(style.Writer{Writer: w}, f.Format)
		}))
	}
	if o.hush && o.isText() && !o.all {
		return errors.Join(errs...)
	}
	buffered := bufio.NewWriterSize(os.Stdout, 64<<10)
	width := cmp.Or(terminalWidth(os.Stdout), explain.Columns())
	err := fill(style.Writer{Writer: buffered, Colour: !color.NoColor, Width: width}, o.stdout)
	if err == nil {
		err = buffered.Flush()
	}
	if err != nil {
		errs = append(errs, fmt.Errorf("cannot write to standard output: %w", err))
	}
	return errors.Join(errs...)
}
