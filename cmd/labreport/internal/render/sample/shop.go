package sample

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/files/disk"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/scenario"
)

var products = []string{
	"kettle", "toaster", "blender", "desk lamp", "frying pan",
	"coffee grinder", "doormat", "rice cooker", "wall clock", "teapot",
}

var questions = []struct {
	topic, name, ask, right, wrong string
	difficulty                     float64
}{
	{
		"returns", "refund-window", "How long do I have to return a %s?",
		"You can return it within 30 days.", "You can return it within two weeks.", 3,
	},
	{
		"returns", "opened-box", "Can I return a %s that I have opened?",
		"Yes, if all of its parts are in the box.", "Only if the box is still sealed.", 2.5,
	},
	{
		"shipping", "delivery-time", "When will my %s arrive?",
		"It arrives in 2 to 4 working days.", "It arrives tomorrow.", 0.4,
	},
	{
		"shipping", "abroad", "Do you ship a %s to Norway?",
		"Yes, for a flat fee of 12 euros.", "Yes, for free.", 1,
	},
	{
		"warranty", "warranty-length", "How long is the warranty on a %s?",
		"The warranty lasts two years.", "The warranty lasts one year.", 0.6,
	},
	{
		"warranty", "no-receipt", "My %s broke and I lost the receipt.",
		"Your order number is enough for a claim.", "A receipt is needed for a claim.", 1.2,
	},
	{
		"billing", "invoice", "Where is the invoice for my %s?",
		"It is under Orders in your account.", "It is in the parcel.", 0.3,
	},
	{
		"billing", "charged-twice", "I was charged twice for a %s.",
		"The second charge lapses within 5 days.", "Please ask your bank.", 0.8,
	},
}

// ShopCases is how many cases a run of [Shop] has.
const ShopCases = 80

// Shop returns a run, not yet concluded, of a shop's help desk that is wrong at
// about the given rate and answers in about ms milliseconds.
func Shop(tb testing.TB, plan record.Plan, seed uint64, wrong, ms float64) *record.Run {
	rng, trials := rand.New(rand.NewPCG(seed, 1)), max(1, plan.Trials)
	return Run(tb, plan, ShopCases*trials, func(i int) record.Case {
		i /= trials
		q, product := questions[i%len(questions)], products[i/len(questions)]
		c := Call(q.name+"-"+strings.ReplaceAll(product, " ", "-"), record.Passed)
		c.Input, c.Expected, c.Actual = fmt.Sprintf(q.ask, product), q.right, q.right
		c.Source, c.Tags = fmt.Sprintf("testdata/support.csv:%d", i+2), map[string]string{"topic": q.topic}
		c.LatencyMS = ms * math.Exp(0.35*rng.NormFloat64())
		c.Usage = &record.Usage{
			TokensIn:  380 + rng.IntN(90),
			TokensOut: 20 + rng.IntN(30),
			CostUSD:   ms / 1e6,
			HasTokens: true,
			HasCost:   true,
		}
		c.Steps = []steps.Step{{
			Kind: steps.Tool, Name: "search_policy", Parent: steps.NoParent, Result: "1 article",
			Arguments: fmt.Sprintf(`{"topic":%q,"product":%q}`, q.topic, product),
		}, {
			Kind: steps.Retrieval, Name: "retrieval", Parent: steps.NoParent,
			Documents: []steps.Document{{ID: "policy/" + q.topic, Text: q.right}},
		}}
		if rng.Float64() < wrong*q.difficulty {
			c.Status, c.Score, c.Actual, c.Reason = record.Wrong, 0, q.wrong, "contradicts policy/"+q.topic
		}
		return c
	})
}

// FailedGate returns a run that misses one gate and meets another.
func FailedGate(tb testing.TB) []*record.Run {
	rules := []string{"score >= 0.85", "latency_p95_ms <= 800"}
	r := Shop(tb, record.Plan{Name: "TestSupportBot", Agent: "bot", Rules: rules}, 4, 0.2, 380)
	r.Tags = map[string]string{"prompt": "v7"}
	return Concluded(r)
}

// Comparison returns the runs of two agents, the reference last.
func Comparison(tb testing.TB) []*record.Run {
	plan := record.Plan{
		Name:      "TestNewPrompt",
		Kind:      record.Compare,
		Agents:    []string{"candidate", "production"},
		Reference: "production",
		Rules:     []string{"diff_low >= 0"},
	}
	candidate, production := plan, plan
	candidate.Agent, production.Agent = "candidate", "production"
	return Concluded(Shop(tb, candidate, 2, 0.08, 300), Shop(tb, production, 3, 0.3, 520))
}

// Conversations returns a run with graded scores, trials, transcripts and
// errors, which leave its gate open.
func Conversations(tb testing.TB) []*record.Run {
	plan := record.Plan{
		Name:      "TestCheckout",
		Agent:     "assistant",
		Trials:    3,
		Threshold: 0.7,
		Rules:     []string{"score >= 0.75"},
		Parts:     []string{"polite", "resolved"},
	}
	rng := rand.New(rand.NewPCG(5, 1))
	return Concluded(Run(tb, plan, 3*len(products), func(i int) record.Case {
		product := products[i/3]
		c := Call("cancel-"+strings.ReplaceAll(product, " ", "-"), record.Passed)
		if i%10 == 4 {
			c = Call(c.Name, record.Errored)
		}
		c.Input, c.Expected = "Cancel my order of a "+product+".", ""
		last := &steps.Turn{User: "It is 4471.", Agent: "Order 4471 is cancelled."}
		for _, turn := range []*steps.Turn{{User: c.Input, Agent: "Which order number?"}, last} {
			step := steps.Step{Kind: steps.Span, Name: "turn", Parent: steps.NoParent, Turn: turn}
			c.Steps = append(c.Steps, step)
		}
		if c.Status == record.Errored {
			last.Agent, last.Error = "", c.Error
			return c
		}
		c.Score = min(1, 0.55+rng.Float64()*0.55)
		c.LatencyMS, c.Replayed = 900*math.Exp(1.5*rng.NormFloat64()), true
		c.Parts = map[string]float64{"polite": 0.9 + rng.Float64()/10, "resolved": c.Score}
		if c.Score < plan.Threshold {
			c.Status, c.WrongTurn, c.Reason = record.Wrong, 2, "cancelled another order"
			last.Agent = "Order 4417 is cancelled."
		}
		c.Actual = last.Agent
		return c
	}))
}

// SideBySide returns unscored runs of two agents that differ on one prompt of three.
func SideBySide(tb testing.TB) []*record.Run {
	var runs []*record.Run
	for _, agent := range []string{"formal", "friendly"} {
		plan := record.Plan{
			Name:   "TestTone",
			Kind:   record.SideBySide,
			Agent:  agent,
			Agents: []string{"formal", "friendly"},
		}
		runs = append(runs, Run(tb, plan, 3, func(i int) record.Case {
			c := Call(questions[i].name, record.Passed)
			c.Input = fmt.Sprintf(questions[i].ask, "kettle")
			c.Score, c.Expected, c.Actual = 0, "", questions[i].right
			if c.LatencyMS += float64(40 * i); i == 1 && agent == "friendly" {
				c.Actual = "Of course! " + c.Actual
			}
			return c
		}))
	}
	return Concluded(runs...)
}

// Scenario returns a passing scenario whose folder holds an image.
func Scenario(tb testing.TB) []*record.Run {
	r := &record.Run{
		Plan: record.Plan{Name: "TestCacheWarmup", Package: "example.com/shop/cache", Kind: record.Scenario},
	}
	r.Folder, r.Files = tb.TempDir(), []string{"images/hits.png", "metrics/hits.csv"}
	r.RunResult = scenario.RunResult{
		Verdict:     scenario.Pass,
		VerdictNote: "the cache is warm after 400 requests",
		Summary:     "Replayed a morning of traffic against an empty cache.",
		Metrics:     scenario.Metrics{"hit_rate": 0.93, "requests": 12000, "policy": "lru", "evicted": false},
	}
	plot := image.NewNRGBA(image.Rect(0, 0, 420, 160))
	for x := range 420 {
		for y := 10 + int(150*math.Exp(-float64(x/12)/6)); y < 160 && x%12 < 10; y++ {
			plot.Set(x, y, color.NRGBA{0x2f, 0x6f, 0xde, 0xff})
		}
	}
	encode := func(w io.Writer) error { return png.Encode(w, plot) }
	if err := disk.Stream(filepath.Join(r.Folder, "images", "hits.png"), encode); err != nil {
		tb.Fatal(err)
	}
	return []*record.Run{r}
}
