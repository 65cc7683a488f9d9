//go:build !unix

package main

import "os"

// terminalWidth returns 0, which leaves the width to COLUMNS.
func terminalWidth(*os.File) int { return 0 }
