package record

import (
	"runtime/debug"
	"strings"
	"sync"
)

// ThisBinary returns what a command needs to build this test binary again.
var ThisBinary = sync.OnceValue(func() (p Plan) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return p
	}
	if path := strings.TrimSuffix(info.Path, ".test"); path != "command-line-arguments" {
		p.Package = path
	}
	for _, setting := range info.Settings {
		if setting.Key == "-tags" {
			p.Flags = []string{"-tags", setting.Value}
		}
	}
	return p
})
