//! Formats the results of `varscope test` as JUnit XML, which CI systems display.

use crate::text::wording::printable;

/// The results of one test file.
pub struct TestSuite {
    pub file: String,
    pub tests: Vec<TestResult>,
}

/// The result of one test.
pub struct TestResult {
    pub name: String,
    /// The text of each failure, which may have several lines.
    pub failures: Vec<String>,
}

impl TestSuite {
    /// Returns how many of its tests failed.
    pub fn failed(&self) -> usize {
        let tests = self.tests.iter();
        tests.filter(|test| !test.failures.is_empty()).count()
    }
}

/// Returns the XML report.
pub fn to_xml(suites: &[TestSuite]) -> String {
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n".to_owned();
    for suite in suites {
        xml += &suite_element(suite);
    }
    xml += "</testsuites>\n";
    xml
}

fn suite_element(suite: &TestSuite) -> String {
    let file = escape(&suite.file);
    let total = suite.tests.len();
    let failed = suite.failed();

    let mut xml =
        format!("  <testsuite name=\"{file}\" tests=\"{total}\" failures=\"{failed}\">\n");
    for test in &suite.tests {
        let name = escape(&test.name);
        let failure = failure_element(&test.failures).unwrap_or_default();
        xml +=
            &format!("    <testcase classname=\"{file}\" name=\"{name}\">{failure}</testcase>\n");
    }
    xml += "  </testsuite>\n";
    xml
}

/// Combines all failures of a test into one element, with the very first line as its message.
fn failure_element(failures: &[String]) -> Option<String> {
    let message = escape(failures.first()?.lines().next()?);
    let lines: Vec<String> = failures
        .iter()
        .flat_map(|failure| failure.lines())
        .map(escape)
        .collect();
    let body = lines.join("\n");
    Some(format!("<failure message=\"{message}\">{body}</failure>"))
}

fn escape(text: &str) -> String {
    // XML cannot represent control characters, U+FFFE or U+FFFF at all.
    printable(text)
        .replace(['\u{fffe}', '\u{ffff}'], "?")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
