package render

import (
	"github.com/fatih/color"

	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// table writes rows in columns under the first, which names them. A column that
// is empty is left out, and one that is named "verdict" is coloured.
func (p *pen) table(rows [][]string) {
	for _, row := range rows {
		for i := range row {
			row[i] = safetext.Line(row[i])
		}
	}
	lines := explain.Table(rows, func(row, column int, cell string) string {
		if row == 0 {
			return p.style(cell, color.Faint)
		} else if rows[0][column] == "verdict" {
			return p.paint(scenario.Verdict(cell), cell)
		}
		return cell
	})
	for _, line := range lines {
		p.lines(1, line)
	}
}
