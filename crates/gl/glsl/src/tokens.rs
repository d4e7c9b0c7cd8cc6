//! Splits text into lines of tokens.

use std::rc::Rc;

pub type Token = Rc<str>;

const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##",
];

pub struct Lexeme {
    pub token: Token,
    /// It tells `#define A (x)` from `#define A(x)`.
    pub follows_space: bool,
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| is_in_name(first) && !first.is_ascii_digit())
}

pub fn is_number(token: &str) -> bool {
    token.strip_prefix('.').unwrap_or(token).starts_with(|first: char| first.is_ascii_digit())
}

fn length_of_token(text: &str) -> usize {
    if is_number(text) {
        let (is_hexadecimal, mut last) = (text.starts_with("0x") || text.starts_with("0X"), ' ');
        let ends = |letter: char| {
            let is_exponent = matches!(std::mem::replace(&mut last, letter), 'e' | 'E') && !is_hexadecimal;
            !(is_in_name(letter) || letter == '.' || is_exponent && matches!(letter, '+' | '-'))
        };
        text.find(ends).unwrap_or(text.len())
    } else if is_name(text) {
        text.find(|letter| !is_in_name(letter)).unwrap_or(text.len())
    } else {
        let operator = OPERATORS.iter().find(|operator| text.starts_with(**operator));
        operator.map_or(text.chars().next().map_or(0, char::len_utf8), |operator| operator.len())
    }
}

/// Continued lines are joined, and comments are gone.
pub fn lines(text: &str) -> Vec<Vec<Lexeme>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", "");
    let (mut rest, mut lines, mut line, mut follows_space) = (text.as_str(), Vec::new(), Vec::new(), true);
    while let Some(first) = rest.chars().next() {
        let blank = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(rest.len(), |end| end + 4)
        } else if first.is_whitespace() || matches!(first, '\0' | '\u{feff}') {
            first.len_utf8()
        } else {
            0
        };
        let (token, after) = rest.split_at(if blank > 0 { blank } else { length_of_token(rest) });
        if blank == 0 {
            line.push(Lexeme { token: token.into(), follows_space });
        } else if first == '\n' && !line.is_empty() {
            lines.push(std::mem::take(&mut line));
        }
        (rest, follows_space) = (after, blank > 0);
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}
