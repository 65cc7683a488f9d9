package safetext

import (
	"fmt"
	"strings"
)

// List joins the first few items with commas, and says how many more there are.
func List(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
