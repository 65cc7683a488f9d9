<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="labtest" tests="11" failures="0" errors="1">
  <testsuite name="example.com/shop/bot" tests="11" failures="0" errors="1" skipped="0" time="4.500">
    <testcase classname="example.com/shop/bot" name="TestPlain" time="4.500">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;on this case, a drop under 0.79 would not show</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestAdvisory" time="0.000">
      <system-out>PASS (advisory) every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;on this case, a drop under 0.79 would not show</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestReplayed" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;on this case, a drop under 0.79 would not show; replayed</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestRegraded" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;on this case, a drop under 0.79 would not show</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestLogs" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;on this case, a drop under 0.79 would not show</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestPartlyReplayed" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;on this case, a drop under 0.79 would not show; partly replayed</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestRemarks" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;on this case, a drop under 0.12 would not show; tone did not apply to 3 cases</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestReused" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;on this case, a drop under 0.79 would not show; resumed: 1 trial reused</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestEarly" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;on this case, a drop under 0.79 would not show; stopped early, saving 9 of 10 trials (seed 0), so the figures are estimates</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestShard" time="0.000">
      <system-out>PASS every case passed&#xA;1 of 1 passed, 0 wrong, 0 errors; p95 100ms&#xA;partial: This is shard 1/4, without the others.</system-out>
    </testcase>
    <testcase classname="example.com/shop/bot" name="TestCached" time="0.000">
      <error message="INCONCLUSIVE it came from the test cache" type="inconclusive"><![CDATA[INCONCLUSIVE it came from the test cache
1 of 1 passed, 0 wrong, 0 errors; p95 100ms
also PASS every case passed
on this case, a drop under 0.79 would not show
unsound: it came from the test cache]]></error>
    </testcase>
  </testsuite>
</testsuites>
