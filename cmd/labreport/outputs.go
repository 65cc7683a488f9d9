package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/fatih/color"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render"
	"github.com/golabtest/go-labtest/internal/disk"
	"github.com/golabtest/go-labtest/internal/record"
)

// outputs is where a command writes its T, by -format and -o.
type outputs[T any] struct {
	formats render.Formats[T]
	stdout  render.Format[T]
	files   []file[T]
}

type file[T any] struct {
	path string
	render.Format[T]
}

func newOutputs[T any](f flags, formats render.Formats[T]) *outputs[T] {
	o := &outputs[T]{formats: formats, stdout: formats[0]}
	f.Func("format", "the `format` of standard output: "+formats.Names()+" (default "+o.stdout.Name+")", func(name string) (err error) {
		o.stdout, err = formats.Named(name)
		return err
	})
	f.Func("o", "also write this `file`, in the format that its extension names (repeatable)", o.add)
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

// write writes every output that it can, even after one has failed.
func (o *outputs[T]) write(v *T, spool *record.Spool) error {
	var errs []error
	fill := func(w io.Writer, format render.Format[T]) error {
		return errors.Join(format.Write(w, v), spool.Err())
	}
	for _, f := range o.files {
		errs = append(errs, disk.Stream(f.path, func(w io.Writer) error { return fill(w, f.Format) }))
	}
	buffered := bufio.NewWriterSize(os.Stdout, 64<<10)
	var w io.Writer = buffered
	if !color.NoColor {
		w = render.Terminal{Writer: w}
	}
	err := fill(w, o.stdout)
	if err == nil {
		err = buffered.Flush()
	}
	if err != nil {
		errs = append(errs, fmt.Errorf("cannot write to standard output: %w", err))
	}
	return errors.Join(errs...)
}
