//! The results of `varscope test` as JUnit's XML, which CI systems show.

use crate::text::wording::printable;

/// A test's name, and its failures.
pub type Ran = (String, Vec<String>);

/// One suite for each file.
pub fn text(suites: &[(String, Vec<Ran>)]) -> String {
    let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n".to_owned();
    for (file, tests) in suites {
        let (file, failed) = (
            escaped(file),
            tests
                .iter()
                .filter(|(_, failures)| !failures.is_empty())
                .count(),
        );
        text += &format!(
            "  <testsuite name=\"{file}\" tests=\"{}\" failures=\"{failed}\">\n",
            tests.len()
        );
        for (name, failures) in tests {
            text += &format!(
                "    <testcase classname=\"{file}\" name=\"{}\">",
                escaped(name)
            );
            if let Some(first) = failures.first().and_then(|failure| failure.lines().next()) {
                let lines: Vec<String> = failures
                    .iter()
                    .flat_map(|failure| failure.lines())
                    .map(escaped)
                    .collect();
                text += &format!(
                    "<failure message=\"{}\">{}</failure>",
                    escaped(first),
                    lines.join("\n")
                );
            }
            text += "</testcase>\n";
        }
        text += "  </testsuite>\n";
    }
    text + "</testsuites>\n"
}

fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "?");
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
