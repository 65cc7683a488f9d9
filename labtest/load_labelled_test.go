package labtest_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

func (l *loadLog) Fatalf(format string, args ...any) { l.Fatal(fmt.Sprintf(format, args...)) }

func fileOf(name, text string) labtest.LoadOption {
	return labtest.FromFS(fstest.MapFS{name: {Data: []byte(text)}})
}

func TestLoadLabelledReadsTheViewersFileFromAnFS(t *testing.T) {
	labelled := labtest.LoadLabelled(t, "labels.jsonl", fileOf("labels.jsonl", `{"labtest_labels":1}
{"test":"TestBot","case":"kettle","label":"wrong","input":"How long?","output":"Two weeks"}
`))
	require.Len(t, labelled, 1)
	assert.Equal(t, "fail", labelled[0].Expected)
}

func TestLoadLabelledFromAReportsCSV(t *testing.T) {
	const sheet = `test,kind,case,trial,input,expected,actual,reason,Tag.topic,Label
TestBot,eval,sum,0,'=1+1?,'+2,'+2,,maths,Right
TestBot,eval,sum,1,'=1+1?,'+2,'tis three,differs,maths,wrong
TestBot,eval,other,0,Hello,,Hi,,,
TestBuild,problem,,,,,,build failed,,
`
	log := &loadLog{TB: t}
	labelled := labtest.LoadLabelled(log, "a.csv", fileOf("a.csv", sheet))
	require.Empty(t, log.fatal)
	assert.Contains(t, log.logged, "a.csv: 2 rows have a label, and 2 without one are left out")
	require.Len(t, labelled, 2)
	assert.Equal(t, labtest.Graded[string, string]{Input: "=1+1?", Output: "+2", Reference: "+2"}, labelled[0].Input)
	assert.Equal(t, "'tis three", labelled[1].Input.Output)
	assert.Equal(t, []string{"sum", "sum#2"}, []string{labelled[0].Name, labelled[1].Name})
	assert.Equal(t, map[string]string{"topic": "maths"}, labelled[0].Tags)
	assert.Equal(t, 1.0, labtest.Calibrate(t, score.Exact(), labelled).Mean)

	for name, c := range map[string]struct{ text, want string }{
		"blank labels":    {"case,input,actual,label\na,q,r,\n", "no row has a label"},
		"no label column": {"case,input,actual\na,q,r\n", `no case has "label"`},
		"only a label":    {"input,output,label\nq,a,1\n,,1\n", "a.csv:3: this case has no input"},
	} {
		t.Run(name, func(t *testing.T) {
			log := &loadLog{TB: t}
			labtest.LoadLabelled(log, "a.csv", fileOf("a.csv", c.text))
			assert.Contains(t, log.fatal, c.want)
		})
	}
}
