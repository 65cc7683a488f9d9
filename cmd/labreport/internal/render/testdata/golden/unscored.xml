<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="labtest" tests="4" failures="0" errors="0">
  <testsuite name="example.com/shop/cache" tests="2" failures="0" errors="0" skipped="0" time="0.000">
    <testcase classname="example.com/shop/cache" name="TestCacheWarmup" time="0.000">
      <system-out>PASS the cache is warm after 400 requests&#xA;Replayed a morning of traffic against an empty cache.&#xA;results in results/cache&#xA;files (2): images/hits.png, metrics/hits.csv</system-out>
    </testcase>
    <testcase classname="example.com/shop/cache" name="TestTheEval" time="0.000">
      <system-out>PASS no lazy agent meets the gates&#xA;doing nothing passes 2 cases:&#xA;  greeting, small-talk</system-out>
    </testcase>
  </testsuite>
  <testsuite name="example.com/shop/bot" tests="2" failures="0" errors="0" skipped="0" time="0.000">
    <testcase classname="example.com/shop/bot" name="TestTone (formal)" time="0.000">
      <system-out>PASS formal: every trial succeeded&#xA;3 trials, 0 errors; avg 140ms, min 100ms, p50 140ms, p95 176ms, p99 179ms, max 180ms</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestTone (friendly)" time="0.000">
      <system-out>PASS friendly: every trial succeeded&#xA;3 trials, 0 errors; avg 140ms, min 100ms, p50 140ms, p95 176ms, p99 179ms, max 180ms</system-out>
    </testcase>
  </testsuite>
</testsuites>
