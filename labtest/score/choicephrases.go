package score

import (
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// The English by which [Choice] tells what is said of a letter.
var (
	choiceMarkup = strings.NewReplacer(
		`\textbf`, "", `\mathbf`, "", `\mathrm`, "", `\text`, "", `\left`, "", `\right`, "",
		"’", "'", "答案是", " answer ", "答案", " answer ")

	linking = strings.Fields(`is are was be would should must will option options choice choices letter
		the therefore thus then clearly probably likely most definitely actually indeed seems appears
		here with to this question both`)
	picking    = strings.Fields("pick picked choose chose select selected go going say guess")
	approving  = strings.Fields("correct right best answer answers")
	explaining = strings.Fields("explanation reasoning rationale why here's")
	concluding = strings.Fields("so therefore thus hence")
	hedging    = strings.Fields("maybe possibly perhaps")
	turning    = strings.Fields("but however actually wait")
	rejecting  = strings.Fields(`not wrong incorrect false isn't aren't can't cannot doesn't neither nor never
		wouldn't don't won't out eliminate eliminated eliminating eliminates exclude excluded excluding
		reject rejected discard dismiss avoid except than unlikely ruled`)
	disparaging   = strings.Fields("no distractor trap fails off")
	subordinating = strings.Fields("because since as that which who where while")
	auxiliary     = strings.Fields("is are was can must would should does be seems clearly definitely the also")

	// After "a" or "I", any other word makes it an article or a pronoun.
	afterNoNoun = strings.Fields("because since as is and or which for with but given due")
	// After another letter, any other word makes it part of a name, as in "B cells".
	afterNoName = append(strings.Fields(`so based according in on of by from to at here then now again too
		only alone overall right if when while where whereas though although unless considering assuming using per not
		are was has had does can would should will must seems looks appears fits matches makes says states
		gives means best indeed instead rather this that it the`),
		afterNoNoun...)

	// disbelief matches the start of a clause that denies or only supposes its rest.
	disbelief = pattern.Lazy(`(?:\bnot|n't|never|hardly)(?: \w+ly)? ` +
		`(?:think|believe|say|feel|mean|agree|conclude|sure|certain|convinced)\b|` +
		`\b(?:i|we)(?: \w+ly)? doubt\b|\b(?:unlikely|doubtful|whether|instead of)\b|` +
		`\b(?:no way|nobody|no one|disagree|thought the|not (?:true|the case) that)\b|^is the answer|` +
		`\b(?:wrong|incorrect|false|mistake)(?: to| that| answer| option| choice)|` +
		`\b(?:if|suppose|assume) (?:the (?:\w+ )?answer|(?:i|we|you) (?:pick|cho+se|select))`)
)
