# The suite that the self-audit has the server run: one test, which fails.
version: 1
suites:
  sample:
    runner: junit
    run: [sh, -c, 'echo "<testsuite><testcase classname=''a'' name=''b''><failure/></testcase></testsuite>" >report.xml']
    reports: report.xml
