package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/gotest"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/view"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

func viewCommand(args []string, _ *record.Spool) (scenario.Verdict, error) {
	f := newFlags("labreport view")
	port := f.Int("port", 0, "listen on this `port` of 127.0.0.1 (default: any that is free)")
	dirs, err := f.parseFiles(args)
	switch {
	case err != nil:
		return "", err
	case len(dirs) > 1:
		return "", errors.New("view takes one folder: labreport view [-port N] [DIR]")
	}
	dir := append(dirs, gotest.ResultsFolder())[0]
	// The usual folder need not exist yet: the first labreport run makes it.
	if _, err := os.ReadDir(dir); err != nil && (len(dirs) > 0 || !errors.Is(err, os.ErrNotExist)) {
		return "", fmt.Errorf("%w: name the folder that holds the saved runs", err)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(*port)))
	if err != nil {
		return "", fmt.Errorf("%w: choose another -port, or leave it out", err)
	}
	// It stays open beside the tests, with large runs in memory, so it keeps less garbage.
	debug.SetGCPercent(50)
	viewer := view.New(dir, ".")
	defer viewer.Close()
	server := &http.Server{Handler: viewer, ReadHeaderTimeout: time.Minute}

	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// Labels are on disk before they are answered, so there is nothing to wait for.
	context.AfterFunc(interrupted, func() { server.Close() })

	fmt.Printf("http://%s/\n", listener.Addr())
	fmt.Fprintf(os.Stderr, "showing the runs in %s; Ctrl-C stops\n", safetext.Line(dir))
	go viewer.Prepare()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return "", err
	}
	return scenario.Pass, nil // it judges nothing
}
