package labtest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/text/safetext"
)

const maxChatLine = 16 << 20

const chatHelp = `/history      review the exchanges
/clear        forget them and start afresh
/save FILE    save each exchange as a case, in a new .json or .jsonl file
/script FILE  save them all as one conversation
/quit         leave; so does Ctrl-D, or Ctrl-C at the prompt
Ctrl-C stops a reply. To send a line that starts with /, type //.
`

// Chat lets someone talk to the agent: each line of in is a prompt, or one of
// the commands /history, /clear, /save FILE, /script FILE, /help and /quit. The
// agent's text is escaped, so it cannot control the terminal.
//
// If in is a terminal, Ctrl-C stops the reply under way or, at the prompt, ends
// the chat. Chat returns nil then, after /quit and at the end of in. It returns
// an error if ctx ends or if reading or writing fails. The history stays in the
// session. A chat that ends at the prompt may leave one read of in pending.
func (s *Session) Chat(ctx context.Context, in io.Reader, out io.Writer) error {
	c := chatLoop{session: s, lines: bufio.NewScanner(in), out: bufio.NewWriter(out), saved: map[string]bool{}}
	c.lines.Buffer(nil, maxChatLine)
	if readsTerminal(in) {
		c.interrupts = make(chan os.Signal, 1)
		signal.Notify(c.interrupts, os.Interrupt)
		defer signal.Stop(c.interrupts)
	}
	fmt.Fprintf(c.out, "Chatting with %s. Type /help for the commands, Ctrl-D to leave.\n", safetext.Line(s.name))
	var err error
	for err == nil {
		var line string
		if line, err = c.read(ctx); err == nil {
			err = c.obey(ctx, line)
		}
	}
	if errors.Is(err, errChatOver) {
		err = nil
	}
	if unwritten := c.out.Flush(); err == nil {
		return unwritten
	}
	return err
}

func readsTerminal(in io.Reader) bool {
	file, ok := in.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice != 0
}

var errChatOver = errors.New("the chat is over")

type chatLoop struct {
	session    *Session
	lines      *bufio.Scanner
	out        *bufio.Writer   // keeps its first error for the next Flush
	interrupts chan os.Signal  // nil away from a terminal
	saved      map[string]bool // files that hold only what the history still does
}

func (c *chatLoop) read(ctx context.Context) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	fmt.Fprint(c.out, "user:  ")
	if err := c.out.Flush(); err != nil {
		return "", err
	}
	scanned := make(chan bool, 1)
	go func() { scanned <- c.lines.Scan() }()
	err := errChatOver
	select {
	case ok := <-scanned:
		if ok {
			if c.interrupts == nil { // no terminal has echoed the line
				fmt.Fprintln(c.out, safetext.Line(c.lines.Text()))
			}
			return strings.TrimSpace(c.lines.Text()), nil
		}
		if failed := c.lines.Err(); failed != nil {
			err = fmt.Errorf("labtest: reading a line of at most %d MiB: %w", maxChatLine>>20, failed)
		}
	case <-c.interrupts:
	case <-ctx.Done():
		err = ctx.Err()
	}
	fmt.Fprintln(c.out)
	return "", err
}

func (c *chatLoop) obey(ctx context.Context, line string) error {
	command, path, _ := strings.Cut(line, " ")
	switch command {
	case "":
	case "/quit", "/exit":
		return errChatOver
	case "/help":
		fmt.Fprint(c.out, chatHelp)
	case "/clear":
		c.session.ClearHistory()
		clear(c.saved)
		fmt.Fprintln(c.out, "The history is cleared.")
	case "/history":
		c.review()
	case "/save":
		c.save(command, path, c.session.Dataset().Save)
	case "/script":
		c.save(command, path, c.session.Script().Save)
	default:
		if line[0] != '/' || strings.HasPrefix(line, "//") {
			return c.ask(ctx, strings.TrimPrefix(line, "/"))
		}
		fmt.Fprintf(c.out, "There is no command %s. Type /help for the list, or // to send a /.\n",
			safetext.Line(command))
	}
	return nil
}

func (c *chatLoop) review() {
	history := c.session.History()
	if len(history) == 0 {
		fmt.Fprintln(c.out, "The history is empty.")
	}
	for i, e := range history {
		fmt.Fprintf(c.out, "-- %d at %s\n%s", i+1, e.Timestamp.Local().Format(time.TimeOnly), e.transcript())
	}
}

func (c *chatLoop) save(command, path string, save func(string) error) {
	path = strings.Trim(path, ` "'`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = home + path[1:] // no shell has done it
	}
	exchanges := len(c.session.Dataset())
	var err error
	switch _, absent := os.Lstat(path); {
	case path == "":
		err = fmt.Errorf("name a file, as in %s cases.json", command)
	case exchanges == 0:
		err = errors.New("there is no exchange to save yet")
	case absent == nil && !c.saved[path]:
		err = fmt.Errorf("%s exists, and saving would replace what it holds: choose another name", path)
	default:
		err = save(path)
	}
	if err != nil {
		fmt.Fprint(c.out, spoken("error", err.Error()))
		return
	}
	c.saved[path] = true
	fmt.Fprintf(c.out, "Saved to %s (exchanges: %d).\n", safetext.Line(path), exchanges)
}

func (c *chatLoop) ask(ctx context.Context, prompt string) error {
	if err := c.out.Flush(); err != nil {
		return err
	}
	turn, stop := context.WithCancel(ctx)
	defer stop()
	reply := make(chan string, 1)
	go func() {
		response, err := "", errNoReturn
		defer func() {
			// A bug in the agent must not cost the exchanges that are not saved yet.
			if p := recover(); p != nil {
				err = fmt.Errorf("the agent panicked: %v", p)
			}
			if err != nil {
				reply <- spoken("error", failureOfTurn(err))
			} else {
				reply <- spoken("agent", response)
			}
		}()
		response, err = c.session.Interact(turn, prompt)
	}()
	for {
		select {
		case shown := <-reply:
			fmt.Fprint(c.out, shown)
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-c.interrupts:
			if turn.Err() != nil {
				fmt.Fprintln(c.out)
				return errChatOver
			}
			stop()
			fmt.Fprintln(c.out, "\nStopping the reply. Ctrl-C again leaves.")
			if err := c.out.Flush(); err != nil {
				return err
			}
		}
	}
}
