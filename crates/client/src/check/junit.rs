//! A report as JUnit XML, with a test case for each capture.

use super::{Checked, Outcome, Report, escaped};
use framelens_query::word;

fn is_failure(checked: &Checked) -> bool {
    matches!(checked.outcome, Outcome::Differs | Outcome::OverBudget)
}

fn case(checked: &Checked) -> String {
    let (name, message, seconds) = (escaped(&checked.name), escaped(&checked.message), checked.seconds);
    let (tag, kind) = (if is_failure(checked) { "failure" } else { "error" }, word(&checked.outcome));
    let body = match checked.outcome {
        Outcome::Passed => format!("<system-out>{message}</system-out>"),
        _ => format!(r#"<{tag} type="{kind}" message="{message}">{message}</{tag}>"#),
    };
    format!("    <testcase classname=\"framelens\" name=\"{name}\" time=\"{seconds:.3}\">{body}</testcase>\n")
}

pub fn junit(report: &Report) -> String {
    let (tests, failures) = (report.captures.len(), report.captures.iter().filter(|one| is_failure(one)).count());
    let (errors, seconds) = (report.failed - failures, report.captures.iter().fold(0.0, |sum, one| sum + one.seconds));
    let totals = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" time="{seconds:.3}""#);
    let cases: String = report.captures.iter().map(case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite name=\"framelens check\" {totals}>\n\
         {cases}  </testsuite>\n</testsuites>\n"
    )
}
