// Package replay records HTTP replies once and serves them from testdata ever
// after, so that an eval runs in CI with no key, no cost and no flakiness.
//
// [Client] returns an http.Client for any SDK, agent or judge:
//
//	model := llm.OpenAI("gpt-4o-mini", llm.HTTPClient(replay.Client(t)))
//
// What it does depends on LABTEST_REPLAY:
//
//	(unset)  only replay; a request with no recording is an error
//	record   replay, and send and record the requests that have no recording
//	live     send every request, and touch no file
//	prune    record, then remove the recordings that a complete run left unused
//
// Each case has one file, with each message in it once.
// A recording answers one method, URL and body (JSON in any key order), in one
// trial of a case, at one repeat of that request within the case. Credentials
// are no part of the match and are never stored. Errors are not recorded.
//
// A miss makes its case an error even if the agent swallows it.
//
// A replay does not wait, but the recorded time counts as the case's latency
// and the run is marked as replayed. Trials, repeats and time all travel with
// the context, so make each request with the one that the agent was given.
package replay
