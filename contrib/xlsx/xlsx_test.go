package xlsx_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"log"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	_ "github.com/golabtest/go-labtest/contrib/xlsx"
	"github.com/golabtest/go-labtest/labtest"
)

func Example() {
	cases, err := labtest.ReadDataset[string, string]("testdata/support.xlsx", labtest.TagFields("topic"))
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range cases {
		fmt.Printf("%s: %s (%s)\n", c.Name, c.Expected, c.Tags["topic"])
	}
	// Output:
	// window: 30 days (returns)
	// fee: 15% (returns)
	// price: $1,299.50 (shop)
	// opened: 2026-03-01 (shop)
	// opens: 9:30 (shop)
	// code: 007 (shop)
	// sunday: TRUE (shop)
	// total: 0.3 (sums)
}

// workbook makes a file whose Sheet1 has a header and two cases, and lets edit change it.
func workbook(tb testing.TB, edit func(*excelize.File) error) []byte {
	book := excelize.NewFile()
	defer book.Close()
	for i, row := range [][]any{{"Question", "Answer"}, {" q1 ", "a1"}, {"q2", 7}} {
		require.NoError(tb, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	require.NoError(tb, edit(book))
	out, err := book.WriteToBuffer()
	require.NoError(tb, err)
	return out.Bytes()
}

func load(data []byte, opts ...labtest.LoadOption) (labtest.Cases, error) {
	files := labtest.FromFS(fstest.MapFS{"a.xlsx": {Data: data}})
	return labtest.ReadDataset[string, string]("a.xlsx", append(opts, files)...)
}

func secondSheet(book *excelize.File) error {
	i, _ := book.NewSheet("Old cases")
	_ = book.CopySheet(0, i)
	return book.SetCellValue("Old cases", "A2", "old")
}

func TestUntidyWorkbooks(t *testing.T) {
	for name, edit := range map[string]func(*excelize.File) error{
		"a title, merged across": func(b *excelize.File) error {
			_ = b.InsertRows("Sheet1", 1, 1)
			_ = b.SetCellValue("Sheet1", "A1", "Support cases")
			return b.MergeCell("Sheet1", "A1", "B1")
		},
		"a tall header": func(b *excelize.File) error {
			_ = b.InsertRows("Sheet1", 2, 1)
			return b.MergeCell("Sheet1", "A1", "A2")
		},
		"a margin":             func(b *excelize.File) error { return b.InsertCols("Sheet1", "A", 2) },
		"a note aside":         func(b *excelize.File) error { return b.SetCellValue("Sheet1", "E3", "check") },
		"a filtered row":       func(b *excelize.File) error { return b.SetRowVisible("Sheet1", 2, false) },
		"a formula":            func(b *excelize.File) error { return bareFormula(b, "3+4") },
		"a formula saved as 0": func(b *excelize.File) error { return zeroFormula(b, "3+4") },
		"a chart's sheet":      chartSheet,
		"a hidden copy": func(b *excelize.File) error {
			_ = secondSheet(b)
			return b.SetSheetVisible("Old cases", false)
		},
		"notes first": func(b *excelize.File) error {
			_, _ = b.NewSheet("Notes")
			_ = b.SetCellValue("Notes", "A1", "Read me")
			return b.MoveSheet("Notes", "Sheet1")
		},
	} {
		cases, err := load(workbook(t, edit))
		require.NoError(t, err, name)
		require.Len(t, cases, 2, name)
		assert.Equal(t, []string{"q1", "a1", "q2", "7"},
			[]string{cases[0].Input, cases[0].Expected, cases[1].Input, cases[1].Expected}, name)
	}
}

func chartSheet(b *excelize.File) error {
	series := []excelize.ChartSeries{{Values: "Sheet1!$B$3:$B$3"}}
	return b.AddChartSheet("Chart", &excelize.Chart{Type: excelize.Col, Series: series})
}

// bareFormula puts a formula with no saved result in B3.
func bareFormula(b *excelize.File, formula string) error {
	_ = b.SetCellValue("Sheet1", "B3", nil)
	return b.SetCellFormula("Sheet1", "B3", formula)
}

// zeroFormula puts a formula in B3 as XlsxWriter does: a number, saved as 0.
func zeroFormula(b *excelize.File, formula string) error {
	_ = b.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)})
	b.Sheet.Delete(firstSheet)
	b.Pkg.Store(firstSheet, fmt.Appendf(nil, `<worksheet xmlns="%s"><sheetData>
		<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>
		<row r="2"><c r="A2" t="s"><v>2</v></c><c r="B2" t="s"><v>3</v></c></row>
		<row r="3"><c r="A3" t="s"><v>4</v></c><c r="B3"><f>%s</f><v>0</v></c></row>
		</sheetData></worksheet>`, excelize.NameSpaceSpreadSheet.Value, formula))
	return nil
}

const firstSheet = "xl/worksheets/sheet1.xml"

func TestWithinChoosesASheet(t *testing.T) {
	data := workbook(t, secondSheet)
	_, err := load(data)
	assert.ErrorContains(t, err, `several sheets could be the cases, "Sheet1", "Old cases"`)
	_, err = load(data, labtest.Within("New"))
	assert.ErrorContains(t, err, `there is no sheet "New"`)
	cases, err := load(data, labtest.Within("old cases"))
	require.NoError(t, err)
	assert.Equal(t, "old", cases[0].Input)
}

func TestRefusals(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/sharedStrings.xml", UncompressedSize64: 257 << 20})
	require.NoError(t, err)
	require.NoError(t, archive.Close())

	var far bytes.Buffer
	archive = zip.NewWriter(&far)
	sheet, err := archive.Create(firstSheet)
	require.NoError(t, err)
	fmt.Fprint(sheet, "<worksheet><sheetData>")
	for i := range 1000 {
		fmt.Fprintf(sheet, `<row><c r="XFD%d"/></row>`, i+1)
	}
	require.NoError(t, archive.Close())

	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"text":       {[]byte("input,expected\n"), "a.xlsx: this is no workbook"},
		"a zip bomb": {bomb.Bytes(), "limit of 256 MiB"},
		"a far row":  {far.Bytes(), "limit of 10000000 cells"},
		"a far corner": {workbook(t, func(b *excelize.File) error {
			return b.SetCellValue("Sheet1", "XFD1000", "far")
		}), `sheet "Sheet1": it spans more`},
		"a blank input": {workbook(t, func(b *excelize.File) error {
			return b.SetCellValue("Sheet1", "B9", "a")
		}), "a.xlsx:9: this case has no input"},
		"an unknown formula": {workbook(t, func(b *excelize.File) error {
			return zeroFormula(b, "NOSUCH(1)")
		}), "the formula in B3 has no saved result"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := load(c.data)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

// FuzzSheet puts any text in the place of a sheet.
func FuzzSheet(f *testing.F) {
	whole := workbook(f, func(*excelize.File) error { return nil })
	parts, err := zip.NewReader(bytes.NewReader(whole), int64(len(whole)))
	require.NoError(f, err)
	f.Add(`<worksheet><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c></row><row><c><f>1+1</f></c></row>` +
		`</sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells></worksheet>`)
	f.Fuzz(func(t *testing.T, text string) {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		for _, part := range parts.File {
			if part.Name != firstSheet {
				require.NoError(t, archive.Copy(part))
			}
		}
		sheet, _ := archive.Create(firstSheet)
		fmt.Fprint(sheet, text)
		require.NoError(t, archive.Close())
		if cases, err := load(out.Bytes()); err == nil {
			require.NotEmpty(t, cases[0].Input)
		}
	})
}
