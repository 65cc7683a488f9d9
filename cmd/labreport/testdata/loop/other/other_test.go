package other

import "testing"

func TestOrdinary(*testing.T) {}
