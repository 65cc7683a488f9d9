package labtest_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
)

// TestChatChild is the program that TestChatInATerminal types at.
func TestChatChild(t *testing.T) {
	if os.Getenv("CHAT_CHILD") == "" {
		t.Skip("only runs as a child process")
	}
	s := labtest.NewSession("slow", func(ctx context.Context, said string) (string, error) {
		fmt.Println("thinking")
		switch said {
		case "wait":
			<-ctx.Done()
			return "", ctx.Err()
		case "hang":
			time.Sleep(time.Hour)
		}
		return "heard " + said, nil
	})
	err := s.Chat(t.Context(), os.Stdin, os.Stdout)
	fmt.Printf("left with %v after %d exchanges\n", err, len(s.History()))
}

// openTerminal returns the two ends of a new pseudo-terminal.
func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skipf("no pseudo-terminal: %v", err)
	}
	t.Cleanup(func() { keyboard.Close() })
	raw, err := keyboard.SyscallConn()
	require.NoError(t, err)
	var number uint32 // 0 also unlocks
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} {
		var errno syscall.Errno
		require.NoError(t, raw.Control(func(fd uintptr) {
			_, _, errno = syscall.Syscall(syscall.SYS_IOCTL, fd, request, uintptr(unsafe.Pointer(&number)))
		}))
		require.Zero(t, errno)
	}
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)
	return keyboard, terminal
}

func TestChatInATerminal(t *testing.T) {
	const ctrlC, ctrlD, prompt = "\x03", "\x04", "user:  "
	for name, steps := range map[string][][2]string{ // what is typed, and what is then awaited
		"Ctrl-D":               {{"hi\n", "agent: heard hi"}, {"", prompt}, {ctrlD, "left with <nil> after 1"}},
		"Ctrl-C at the prompt": {{"half a li", "li"}, {ctrlC, "left with <nil> after 0"}},
		"Ctrl-C in a reply": {
			{"wait\n", "thinking"}, {ctrlC, "error: context canceled"}, {"", prompt},
			{"hi\n", "agent: heard hi"}, {"/quit\n", "left with <nil> after 2"},
		},
		"Ctrl-C twice": {{"hang\n", "thinking"}, {ctrlC, "Ctrl-C again leaves"}, {ctrlC, "left with <nil> after 0"}},
	} {
		t.Run(name, func(t *testing.T) {
			keyboard, terminal := openTerminal(t)
			self, err := os.Executable()
			require.NoError(t, err)
			child := exec.CommandContext(t.Context(), self, "-test.run=^TestChatChild$")
			child.Env = append(os.Environ(), "CHAT_CHILD=1", "GORACE=atexit_sleep_ms=0")
			child.Stdin, child.Stdout, child.Stderr = terminal, terminal, terminal
			child.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
			require.NoError(t, child.Start())
			require.NoError(t, terminal.Close())
			require.NoError(t, keyboard.SetDeadline(time.Now().Add(time.Minute)))

			screen, chunk := "", make([]byte, 4096)
			for _, step := range append([][2]string{{"", prompt}}, steps...) {
				_, err := keyboard.WriteString(step[0])
				require.NoError(t, err)
				for !strings.Contains(screen, step[1]) {
					n, err := keyboard.Read(chunk)
					require.NoError(t, err, "waiting for %q after %q", step[1], screen)
					screen += string(chunk[:n])
				}
				_, screen, _ = strings.Cut(screen, step[1])
			}
			require.NoError(t, child.Wait())
		})
	}
}
