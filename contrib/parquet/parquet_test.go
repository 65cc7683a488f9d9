package parquet

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/media"
)

func Example() {
	cases, err := labtest.ReadDataset[string, string]("testdata/types.parquet")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cases[0].Input, cases[0].Expected, cases[0].Accepted)
	// Output: When do you open? 9:00 [nine]
}

func sample(tb testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(tb, err)
	return data
}

func TestEveryTypeThatPyarrowWrites(t *testing.T) {
	first := `{"question":"When do you open?","answer":["9:00","nine"],"local":"2026-03-01T09:00:00"`
	second := `{"question":"Où est le café?","answer":[],"local":null`
	text, err := read(sample(t, "old.parquet"))
	require.NoError(t, err)
	assert.Equal(t, first+"}\n"+second+"}\n", text)

	text, err = read(sample(t, "types.parquet"))
	require.NoError(t, err)
	assert.Equal(t, first+`,"int":-1,"uint":18446744073709551615,"double":1500000.5,"float":0.1,`+
		`"bool":true,"struct":{"z":1,"text":["x",null]},`+
		`"messages":[{"role":"user","content":"hi"},{"role":"tool","content":null}],"lists":[[1],[2,3]],`+
		`"map":{"4":"x","5":null},"date":"2026-03-01","utc":"2026-03-01T09:00:00Z","time":"09:00:00",`+
		`"decimal":-19.50,"uuid":"00000000-0000-0000-0000-000000000005","category":"shop","null":null,`+
		`"image":{"bytes":"data:image/png;base64,iVBORw0KGgo=","path":"sign.png"}}`+"\n"+
		second+`,"int":null,"uint":1,"double":null,"float":null,"bool":false,"struct":null,`+
		`"messages":null,"lists":[[]],"map":{},"date":null,"utc":null,"time":null,"decimal":null,`+
		`"uuid":null,"category":"shop","null":null,"image":null}`+"\n", text)
}

func TestAnImageFillsAMediaFile(t *testing.T) {
	type input struct {
		Question string
		Image    media.File
	}
	cases := labtest.LoadAs[input, string](t, "testdata/types.parquet", labtest.TagFields("category"))
	assert.Equal(t, "image/png", cases[0].Input.Image.Type())
	assert.True(t, cases[1].Input.Image.IsZero())
	assert.Equal(t, "shop", cases[1].Tags["category"])
}

func write[T any](t *testing.T, rows ...T) []byte {
	var out bytes.Buffer
	require.NoError(t, parquet.Write(&out, rows, parquet.Compression(&parquet.Zstd)))
	return out.Bytes()
}

func TestRefusals(t *testing.T) {
	type row struct {
		Input *string `parquet:"input"`
	}
	whole := sample(t, "types.parquet")
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"text":           {[]byte("input,expected\n"), "a.parquet: this is no Parquet file"},
		"cut short":      {whole[:len(whole)/2], "damaged or cut short"},
		"not fetched":    {[]byte("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"},
		"no rows":        {write[row](t), "a.parquet: holds no cases"},
		"a row's number": {write(t, row{new("two\nlines")}, row{}), "a.parquet:2: this case has no input"},
	} {
		_, err := labtest.ReadDataset[string, string]("a.parquet",
			labtest.FromFS(fstest.MapFS{"a.parquet": {Data: c.data}}))
		assert.ErrorContains(t, err, c.want, name)
	}
}

func TestLimitsOnUnpackedSize(t *testing.T) {
	type row struct {
		Texts []string `parquet:"texts,dict"`
	}
	text := strings.Repeat("a", 1000)
	data := write(t, row{[]string{text, text, text, text}})
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)

	root, err := newField(file.Root(), 0)
	require.NoError(t, err)
	rows := make([]parquet.Row, 1)
	n, _ := parquet.NewReader(file).ReadRows(rows)
	require.Equal(t, 1, n)
	var w rowWriter
	w.row(root, rows[0], 1500)
	assert.True(t, w.full())
	assert.Less(t, len(w.out), 2100, "it stops inside the row")

	assert.False(t, tooLarge(file))
	file.Metadata().RowGroups[0].Columns[0].MetaData.TotalUncompressedSize = 1<<30 + 1
	assert.True(t, tooLarge(file))
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f, "types.parquet"))
	f.Add(sample(f, "old.parquet"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, _ := read(data)
		for line := range strings.Lines(text) {
			require.True(t, jsontext.Value(line).IsValid(jsontext.AllowDuplicateNames(true)), line)
		}
	})
}
