//! Reads what a driver says of a shader.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// Counted from 1.
    pub line: Option<u32>,
    pub is_error: bool,
    pub text: String,
}

/// The text with each `#line` blank, so that a driver counts lines as an editor does.
pub fn without_line_directives(text: &str) -> String {
    let is_directive =
        |line: &str| line.trim_start().strip_prefix('#').is_some_and(|it| it.trim_start().starts_with("line"));
    text.split_inclusive('\n').map(|line| if is_directive(line) { "\n" } else { line }).collect()
}

fn number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit())?);
    Some((digits.parse().ok()?, rest))
}

/// Takes `0:12(5):` from Mesa, `0(12) :` from NVIDIA, and `0:12:` from the rest.
fn place(text: &str) -> Option<(u32, &str)> {
    let (line, rest) = number(number(text)?.1.strip_prefix([':', '('])?)?;
    Some((line, rest.split_once(':')?.1.trim_start()))
}

/// Whether the text starts by calling itself an error or a warning, and the rest of it.
fn severity(text: &str) -> Option<(bool, &str)> {
    let (head, rest) = text.split_once(':')?;
    let words: Vec<_> = head.split_whitespace().map(str::to_ascii_lowercase).collect();
    let has = |word: &str| words.len() <= 3 && words.iter().any(|own| own == word);
    (has("error") || has("warning")).then(|| (has("error"), rest.trim_start()))
}

/// One for each line of a log. A line that does not say what it is counts as an error if the compiler `has_failed`.
pub fn remarks(log: &str, has_failed: bool) -> Vec<Remark> {
    let remark = |text: &str| {
        let (first, text) = severity(text).map_or((None, text), |(is_error, rest)| (Some(is_error), rest));
        let (line, text) = place(text).map_or((None, text), |(line, rest)| (Some(line), rest));
        let (second, text) = severity(text).map_or((None, text), |(is_error, rest)| (Some(is_error), rest));
        let is_error = has_failed && first.or(second).unwrap_or(true);
        Remark { line: line.filter(|&line| line > 0), is_error, text: text.into() }
    };
    log.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric)).map(remark).collect()
}
