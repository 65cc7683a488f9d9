<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="labtest" tests="11" failures="0" errors="1">
  <testsuite name="example.com/shop/bot" tests="11" failures="0" errors="1" skipped="0" time="4.500">
    <testcase classname="example.com/shop/bot" name="TestPlain" time="4.500">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestAdvisory" time="0.000">
      <system-out>PASS (advisory) every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestReplayed" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;replayed: recordings stood in for live calls, at their recorded latency</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestRegraded" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestLogs" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestPartlyReplayed" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;replayed: recordings stood in for live calls, at their recorded latency</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestRemarks" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestReused" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;resumed: 1 call reused from an earlier run</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestEarly" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;stopped early, saving 9 of 10 calls (seed 0): the figures are estimates</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestShard" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;partial: This is shard 1/4, without the others.</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestCached" time="0.000">
      <error message="INCONCLUSIVE it came from the test cache" type="inconclusive"><![CDATA[INCONCLUSIVE it came from the test cache
1 of 1 passed, 0 wrong, 0 errors; p95 100ms
also PASS every case passed
unsound: it came from the test cache]]></error>
    </testcase>
  </testsuite>
</testsuites>
