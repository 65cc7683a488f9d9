<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="labtest" tests="1" failures="0" errors="1">
  <testsuite name="example.com/shop/bot" tests="1" failures="0" errors="1" skipped="0" time="0.000">
    <testcase classname="example.com/shop/bot" name="TestCheckout (assistant)" time="0.000">
      <error message="INCONCLUSIVE score 0.741 [0.513, 0.852], want &gt;= 0.75: 3 trials did not complete, so it could be anything from 0.741 to 0.841 (first error: connection reset)" type="inconclusive"><![CDATA[INCONCLUSIVE score 0.741 [0.513, 0.852], want >= 0.75: 3 trials did not complete, so it could be anything from 0.741 to 0.841 (first error: connection reset)
19 of 30 trials of 10 cases passed, 8 wrong, 3 errors; p95 7.61s
on these 10 cases, a drop under 0.23 would not show; replayed
flaky (5): cancel-kettle, cancel-frying-pan, cancel-coffee-grinder, cancel-rice-cooker, cancel-teapot

cancel-toaster (error, trial 1)
    input:    Cancel my order of a toaster.
    error:    connection reset
cancel-kettle (score 0.647, trial 0)
    input:    Cancel my order of a kettle.
    turn 2:   It is 4471.
    reply:    Order 4417 is cancelled.
    actual:   Order 4417 is cancelled.
    reason:   cancelled another order
cancel-teapot (score 0.651, trial 0)
    input:    Cancel my order of a teapot.
    turn 2:   It is 4471.
    reply:    Order 4417 is cancelled.
    actual:   Order 4417 is cancelled.
    reason:   cancelled another order
cancel-rice-cooker (score 0.656, trial 2)
    input:    Cancel my order of a rice cooker.
    turn 2:   It is 4471.
    reply:    Order 4417 is cancelled.
    actual:   Order 4417 is cancelled.
    reason:   cancelled another order
cancel-coffee-grinder (score 0.673, trial 2)
    input:    Cancel my order of a coffee grinder.
    turn 2:   It is 4471.
    reply:    Order 4417 is cancelled.
    actual:   Order 4417 is cancelled.
    reason:   cancelled another order
... and 2 more
rerun one: go test -run '^TestCheckout$/^cancel-toaster$' example.com/shop/bot]]></error>
    </testcase>
  </testsuite>
</testsuites>
