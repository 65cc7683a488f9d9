<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="labtest" tests="1" failures="1" errors="0">
  <testsuite name="example.com/shop/bot" tests="1" failures="1" errors="0" skipped="0" time="0.000">
    <testcase classname="example.com/shop/bot" name="TestSupportBot (bot)" time="0.000">
      <failure message="FAIL score 0.800 [0.700, 0.873], want &gt;= 0.85" type="fail"><![CDATA[FAIL score 0.800 [0.700, 0.873], want >= 0.85
64 of 80 passed, 16 wrong, 0 errors; p95 558ms; 36,571 tokens, $0.0304
also PASS latency_p95_ms 558, want <= 800
on these 80 cases, a drop under 0.1 would not show

testdata/support.csv:3: opened-box-kettle (score 0)
    input:    Can I return a kettle that I have opened?
    expected: Yes, if all of its parts are in the box.
    actual:   Only if the box is still sealed.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:10: refund-window-toaster (score 0)
    input:    How long do I have to return a toaster?
    expected: You can return it within 30 days.
    actual:   You can return it within two weeks.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:11: opened-box-toaster (score 0)
    input:    Can I return a toaster that I have opened?
    expected: Yes, if all of its parts are in the box.
    actual:   Only if the box is still sealed.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:13: abroad-toaster (score 0)
    input:    Do you ship a toaster to Norway?
    expected: Yes, for a flat fee of 12 euros.
    actual:   Yes, for free.
    reason:   contradicts policy/shipping
    steps:    search_policy > retrieval
testdata/support.csv:18: refund-window-blender (score 0)
    input:    How long do I have to return a blender?
    expected: You can return it within 30 days.
    actual:   You can return it within two weeks.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:26: refund-window-desk-lamp (score 0)
    input:    How long do I have to return a desk lamp?
    expected: You can return it within 30 days.
    actual:   You can return it within two weeks.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:34: refund-window-frying-pan (score 0)
    input:    How long do I have to return a frying pan?
    expected: You can return it within 30 days.
    actual:   You can return it within two weeks.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:39: no-receipt-frying-pan (score 0)
    input:    My frying pan broke and I lost the receipt.
    expected: Your order number is enough for a claim.
    actual:   A receipt is needed for a claim.
    reason:   contradicts policy/warranty
    steps:    search_policy > retrieval
testdata/support.csv:50: refund-window-doormat (score 0)
    input:    How long do I have to return a doormat?
    expected: You can return it within 30 days.
    actual:   You can return it within two weeks.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:65: charged-twice-rice-cooker (score 0)
    input:    I was charged twice for a rice cooker.
    expected: The second charge lapses within 5 days.
    actual:   Please ask your bank.
    reason:   contradicts policy/billing
    steps:    search_policy > retrieval
testdata/support.csv:66: refund-window-wall-clock (score 0)
    input:    How long do I have to return a wall clock?
    expected: You can return it within 30 days.
    actual:   You can return it within two weeks.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:67: opened-box-wall-clock (score 0)
    input:    Can I return a wall clock that I have opened?
    expected: Yes, if all of its parts are in the box.
    actual:   Only if the box is still sealed.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:69: abroad-wall-clock (score 0)
    input:    Do you ship a wall clock to Norway?
    expected: Yes, for a flat fee of 12 euros.
    actual:   Yes, for free.
    reason:   contradicts policy/shipping
    steps:    search_policy > retrieval
testdata/support.csv:74: refund-window-teapot (score 0)
    input:    How long do I have to return a teapot?
    expected: You can return it within 30 days.
    actual:   You can return it within two weeks.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:75: opened-box-teapot (score 0)
    input:    Can I return a teapot that I have opened?
    expected: Yes, if all of its parts are in the box.
    actual:   Only if the box is still sealed.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:81: charged-twice-teapot (score 0)
    input:    I was charged twice for a teapot.
    expected: The second charge lapses within 5 days.
    actual:   Please ask your bank.
    reason:   contradicts policy/billing
    steps:    search_policy > retrieval
rerun one: go test -run '^TestSupportBot$/^opened-box-kettle$' example.com/shop/bot]]></failure>
    </testcase>
  </testsuite>
</testsuites>
