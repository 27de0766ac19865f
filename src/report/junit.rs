//! Formats the results of `varscope test` as JUnit XML, which CI systems display.

use crate::text::wording::printable;

/// The name of a test, and the text of each of its failures.
pub type TestResult = (String, Vec<String>);

/// Returns the XML report. Each suite is the name of a test file and the results of its tests.
pub fn to_xml(suites: &[(String, Vec<TestResult>)]) -> String {
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n".to_owned();
    for (file, tests) in suites {
        xml += &suite_element(file, tests);
    }
    xml += "</testsuites>\n";
    xml
}

fn suite_element(file: &str, tests: &[TestResult]) -> String {
    let file = escape(file);
    let total = tests.len();
    let failed = tests
        .iter()
        .filter(|(_, failures)| !failures.is_empty())
        .count();

    let mut xml =
        format!("  <testsuite name=\"{file}\" tests=\"{total}\" failures=\"{failed}\">\n");
    for (name, failures) in tests {
        let name = escape(name);
        let failure = failure_element(failures).unwrap_or_default();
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
