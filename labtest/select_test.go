package labtest_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest"
)

func selectable(n int) (d labtest.Dataset[int, int]) {
	for i := range n {
		d.Add(labtest.Case[int, int]{Input: i, Tags: map[string]string{"third": strconv.Itoa(i % 3)}})
	}
	return d
}

func selectedInputs(d labtest.Dataset[int, int]) (inputs []int) {
	for _, c := range d {
		inputs = append(inputs, c.Input)
	}
	return inputs
}

func TestSelectByTagAndCount(t *testing.T) {
	d := selectable(5)
	assert.Equal(t, []int{0, 2, 3}, selectedInputs(d.Tagged("third", "0", "2")))
	assert.Len(t, d.Tagged("third"), 5)
	assert.Empty(t, d.Tagged("other", ""))
	assert.Len(t, d.First(9), 5)
	assert.Empty(t, d.First(-1))

	first := d.First(2)
	first.Add(labtest.Case[int, int]{Input: 9})
	assert.Equal(t, []int{0, 1, 9}, selectedInputs(first))
	assert.Equal(t, 2, d[2].Input, "adding to a selection leaves its source alone")
}

func TestSampleIsStableAndFair(t *testing.T) {
	d := selectable(100)
	five := selectedInputs(d.Sample(5, 1))
	assert.Equal(t, []int{8, 26, 40, 80, 98}, five, "a seed must give these cases in every release")
	assert.NotEqual(t, five, selectedInputs(d.Sample(5, 2)))
	assert.Subset(t, selectedInputs(d.Sample(20, 1)), five)
	assert.Equal(t, d, d.Sample(101, 1))
	assert.Empty(t, d.Sample(-1, 1))
	slices.Reverse(d)
	assert.ElementsMatch(t, five, selectedInputs(d.Sample(5, 1)))

	twins, drawn := labtest.Dataset[int, int]{{Expected: 0}, {Expected: 1},
		{Input: 1, Expected: 2}, {Input: 2, Expected: 3}}, [4]int{}
	for seed := range uint64(2000) {
		drawn[twins.Sample(1, seed)[0].Expected]++
	}
	for _, n := range drawn {
		assert.InDelta(t, 500, n, 70)
	}
}
