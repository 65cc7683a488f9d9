package render

import (
	"strings"

	"github.com/fatih/color"
	"github.com/rivo/uniseg"

	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// table writes rows in columns under the first, which names them. A column that
// is empty is left out, and one that is named "verdict" is coloured.
func (p *pen) table(rows [][]string) {
	if len(rows) < 2 {
		return
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows[1:] {
		for i := range row {
			if row[i] = safetext.Line(row[i]); row[i] != "" {
				widths[i] = max(widths[i], uniseg.StringWidth(row[i]), uniseg.StringWidth(safetext.Line(rows[0][i])))
			}
		}
	}
	for n, row := range rows {
		var line strings.Builder
		pad := 0
		for i, cell := range row {
			if widths[i] == 0 {
				continue
			}
			cell = safetext.Line(cell)
			gap := widths[i] + 2 - uniseg.StringWidth(cell)
			if n == 0 {
				cell = p.style(cell, color.Faint)
			} else if rows[0][i] == "verdict" {
				cell = p.paint(scenario.Verdict(cell), cell)
			}
			if cell != "" {
				line.WriteString(strings.Repeat(" ", pad) + cell)
				pad = 0
			}
			pad += gap
		}
		p.lines(1, line.String())
	}
}
