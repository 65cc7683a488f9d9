<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="labtest" tests="2" failures="0" errors="0">
  <testsuite name="example.com/shop/bot" tests="2" failures="0" errors="0" skipped="1" time="0.000">
    <testcase classname="example.com/shop/bot" name="TestModels (large)" time="0.000">
      <system-out>PASS large: leads with score 0.938&#xA;75 of 80 passed, 5 wrong, 0 errors; p95 513ms; 36,615 tokens, $0.024&#xA;on these 80 cases, a drop under 0.076 would not show&#xA;&#xA;testdata/support.csv:2: refund-window-kettle (score 0)&#xA;    input:    How long do I have to return a kettle?&#xA;    expected: You can return it within 30 days.&#xA;    actual:   You can return it within two weeks.&#xA;    reason:   contradicts policy/returns&#xA;    steps:    search_policy &gt; retrieval&#xA;testdata/support.csv:10: refund-window-toaster (score 0)&#xA;    input:    How long do I have to return a toaster?&#xA;    expected: You can return it within 30 days.&#xA;    actual:   You can return it within two weeks.&#xA;    reason:   contradicts policy/returns&#xA;    steps:    search_policy &gt; retrieval&#xA;testdata/support.csv:58: refund-window-rice-cooker (score 0)&#xA;    input:    How long do I have to return a rice cooker?&#xA;    expected: You can return it within 30 days.&#xA;    actual:   You can return it within two weeks.&#xA;    reason:   contradicts policy/returns&#xA;    steps:    search_policy &gt; retrieval&#xA;testdata/support.csv:67: opened-box-wall-clock (score 0)&#xA;    input:    Can I return a wall clock that I have opened?&#xA;    expected: Yes, if all of its parts are in the box.&#xA;    actual:   Only if the box is still sealed.&#xA;    reason:   contradicts policy/returns&#xA;    steps:    search_policy &gt; retrieval&#xA;testdata/support.csv:75: opened-box-teapot (score 0)&#xA;    input:    Can I return a teapot that I have opened?&#xA;    expected: Yes, if all of its parts are in the box.&#xA;    actual:   Only if the box is still sealed.&#xA;    reason:   contradicts policy/returns&#xA;    steps:    search_policy &gt; retrieval&#xA;rerun one: go test -run &#39;^TestModels$/^refund-window-kettle$&#39; example.com/shop/bot</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestModels (small)" time="0.000">
      <skipped message="INCONCLUSIVE (advisory) small: dropped after 24 cases, as worse than large" type="advisory"><![CDATA[INCONCLUSIVE (advisory) small: dropped after 24 cases, as worse than large
12 of 24 passed, 12 wrong, 0 errors; p95 160ms; 11,116 tokens, $0.0024
against large: -0.4167 [-0.6117, -0.1285], 0 cases won and 10 lost
on these 24 cases, a drop under 0.19 would not show

testdata/support.csv:2: refund-window-kettle (score 0)
    input:    How long do I have to return a kettle?
    expected: You can return it within 30 days.
    actual:   You can return it within two weeks.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:3: opened-box-kettle (score 0)
    input:    Can I return a kettle that I have opened?
    expected: Yes, if all of its parts are in the box.
    actual:   Only if the box is still sealed.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:5: abroad-kettle (score 0)
    input:    Do you ship a kettle to Norway?
    expected: Yes, for a flat fee of 12 euros.
    actual:   Yes, for free.
    reason:   contradicts policy/shipping
    steps:    search_policy > retrieval
testdata/support.csv:7: no-receipt-kettle (score 0)
    input:    My kettle broke and I lost the receipt.
    expected: Your order number is enough for a claim.
    actual:   A receipt is needed for a claim.
    reason:   contradicts policy/warranty
    steps:    search_policy > retrieval
testdata/support.csv:9: charged-twice-kettle (score 0)
    input:    I was charged twice for a kettle.
    expected: The second charge lapses within 5 days.
    actual:   Please ask your bank.
    reason:   contradicts policy/billing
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
testdata/support.csv:14: warranty-length-toaster (score 0)
    input:    How long is the warranty on a toaster?
    expected: The warranty lasts two years.
    actual:   The warranty lasts one year.
    reason:   contradicts policy/warranty
    steps:    search_policy > retrieval
testdata/support.csv:16: invoice-toaster (score 0)
    input:    Where is the invoice for my toaster?
    expected: It is under Orders in your account.
    actual:   It is in the parcel.
    reason:   contradicts policy/billing
    steps:    search_policy > retrieval
testdata/support.csv:18: refund-window-blender (score 0)
    input:    How long do I have to return a blender?
    expected: You can return it within 30 days.
    actual:   You can return it within two weeks.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:19: opened-box-blender (score 0)
    input:    Can I return a blender that I have opened?
    expected: Yes, if all of its parts are in the box.
    actual:   Only if the box is still sealed.
    reason:   contradicts policy/returns
    steps:    search_policy > retrieval
testdata/support.csv:21: abroad-blender (score 0)
    input:    Do you ship a blender to Norway?
    expected: Yes, for a flat fee of 12 euros.
    actual:   Yes, for free.
    reason:   contradicts policy/shipping
    steps:    search_policy > retrieval
rerun one: go test -run '^TestModels$/^refund-window-kettle$' example.com/shop/bot]]></skipped>
    </testcase>
  </testsuite>
</testsuites>
