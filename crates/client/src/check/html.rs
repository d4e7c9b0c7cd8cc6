//! A report as one page that needs no other file, and runs no script.

use super::{Checked, Outcome, Report, escaped};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use framelens_query::word;

/// So that a driver which breaks every capture still leaves a page that opens.
const MAX_PICTURE_BYTES: usize = 64 << 20;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>framelens check</title>
<style>
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }
body { max-width: 80rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th, td { padding: .4rem .7rem; text-align: left; vertical-align: top; border-top: 1px solid #8884 }
td { overflow-wrap: break-word }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.passed, .failed { font-weight: 600; white-space: nowrap }
.passed { color: light-dark(#17753a, #5fd38a) }
.failed { color: light-dark(#c0262d, #ff8087) }
figure { margin: .5rem 0 }
figcaption { opacity: .7 }
img { max-width: 100%; min-width: min(100%, 24rem); image-rendering: pixelated }
</style>
"#;

fn row(checked: &Checked, picture: Option<&Vec<u8>>, caption: &str) -> String {
    let class = if checked.outcome == Outcome::Passed { "passed" } else { "failed" };
    let (outcome, name, message) =
        (word(&checked.outcome).replace('_', " "), escaped(&checked.name), escaped(&checked.message));
    let figure = picture.map_or(String::new(), |png| {
        let source = BASE64_STANDARD.encode(png);
        format!(r#"<figure><img alt="{caption}" src="data:image/png;base64,{source}"><figcaption>{caption}</figcaption></figure>"#)
    });
    let gpu = checked.gpu_ms.map_or(String::new(), |milliseconds| format!("{milliseconds:.3} ms"));
    let numbers = [format!("{} of {}", checked.different, checked.compared), gpu, format!("{:.1} s", checked.seconds)];
    let numbers = numbers.map(|number| format!(r#"<td class="number">{number}"#)).concat();
    format!("<tr><td class=\"{class}\">{outcome}<td>{name}<td>{message}{figure}{numbers}\n")
}

/// The captures that failed come first.
pub fn html(report: &Report, has_references: bool) -> String {
    let caption =
        if has_references { "The reference, the replay, and their difference" } else { "The replay's picture" };
    let (mut captures, mut bytes) = (Vec::from_iter(&report.captures), 0);
    captures.sort_by_key(|one| one.outcome == Outcome::Passed);
    let rows = captures.into_iter().map(|checked| {
        bytes += checked.picture.as_ref().map_or(0, Vec::len);
        row(checked, checked.picture.as_ref().filter(|_| bytes <= MAX_PICTURE_BYTES), caption)
    });
    let numbers = ["Different", "Slowest frame", "Took"].map(|title| format!(r#"<th class="number">{title}"#)).concat();
    format!(
        "{HEAD}<h1>{} passed, {} failed</h1>\n<table>\n<tr><th>Outcome<th>Capture<th>Details{numbers}\n{}</table>\n</html>\n",
        report.passed,
        report.failed,
        rows.collect::<String>()
    )
}
