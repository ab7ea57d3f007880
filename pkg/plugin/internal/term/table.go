package term

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const columnGap = 3

// Row is a line of a table.
type Row struct {
	Style Style
	Cells []string
}

// Table writes rows in columns under a header, and leaves out a column that has none. A tabwriter would count colours
// as width.
func (p *Printer) Table(header []string, rows []Row) {
	p.header, p.widths = header, make([]int, len(header))
	p.MoreRows(append([]Row{{Bold, header}}, rows...))
}

// MoreRows adds rows to the last table. Its columns widen where they must.
func (p *Printer) MoreRows(rows []Row) {
	for _, row := range rows {
		for i, cell := range row.Cells {
			p.widths[i] = max(p.widths[i], utf8.RuneCountInString(Escape(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row.Cells {
			if p.header[i] != "" {
				fmt.Fprintf(&line, "%-*s", p.widths[i]+columnGap, Escape(cell))
			}
		}
		p.write(p.paint(row.Style, strings.TrimRight(line.String(), " ")))
	}
}
