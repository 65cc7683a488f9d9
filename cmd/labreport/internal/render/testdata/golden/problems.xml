<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="labtest" tests="5" failures="2" errors="2">
  <testsuite name="example.com/shop/bot" tests="1" failures="0" errors="0" skipped="0" time="0.000">
    <testcase classname="example.com/shop/bot" name="BenchmarkBot" time="0.000">
      <system-out>PASS every trial succeeded&#xA;2 trials, 0 errors; avg 100ms, min 100ms, p50 100ms, p95 100ms, p99 100ms, max 100ms</system-out>
    </testcase>
  </testsuite>
  <testsuite name="labreport" tests="2" failures="0" errors="2" skipped="0" time="0.000">
    <testcase classname="labreport" name="the stream was cut short" time="0.000">
      <error message="the stream was cut short" type="inconclusive"><![CDATA[the stream was cut short]]></error>
    </testcase>
    <testcase classname="labreport" name="shard 2/4 is missing" time="0.000">
      <error message="shard 2/4 is missing" type="inconclusive"><![CDATA[shard 2/4 is missing]]></error>
    </testcase>
  </testsuite>
  <testsuite name="example.com/shop/cart" tests="1" failures="1" errors="0" skipped="0" time="0.000">
    <testcase classname="example.com/shop/cart" name="example.com/shop/cart does not build" time="0.000">
      <failure message="example.com/shop/cart does not build" type="fail"><![CDATA[example.com/shop/cart does not build

cart/total.go:31:9: undefined: discount]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="example.com/shop/till" tests="1" failures="1" errors="0" skipped="0" time="0.000">
    <testcase classname="example.com/shop/till" name="TestTotal" time="0.000">
      <failure message="TestTotal failed" type="fail"><![CDATA[TestTotal failed

    total_test.go:12: got 3, want 4]]></failure>
    </testcase>
  </testsuite>
</testsuites>
