package record

// How package golden tells labreport that it changed a file.
const (
	// GoldenKey is the attribute whose value is a file that its test rewrote.
	GoldenKey = FrameKey + ".golden"
	// GoldenRemoved starts a line of output that names a stale file. It is printed
	// after the last test, when there is none left to carry an attribute.
	GoldenRemoved = "golden: removed "
)
