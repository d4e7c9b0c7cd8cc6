//! Reads a filter's terms.

use super::condition::{Condition, Scope};
use super::mistake::{Parsed, mistake, nearest, unknown};
use super::parameter::Parameter;
use super::{Filter, Term};
use regex_lite::RegexBuilder;

const LONGEST: usize = 8192;
const DEEPEST: usize = 64;
const MAX_TERMS: usize = 256;
const LARGEST_REGEX: usize = 1 << 16;
const FUNCTIONS: [&str; 8] = ["action", "draw", "dispatch", "event", "parent", "childOf", "param", "regex"];

pub fn filter(text: &str) -> Parsed<'_, Filter> {
    if text.len() > LONGEST {
        let excess = &text[text.floor_char_boundary(LONGEST)..];
        return Err(mistake(excess, format!("it is longer than {LONGEST} bytes"), "shorten it"));
    }
    let mut parser = Parser { rest: text, terms: 0 };
    let filter = parser.terms(0)?;
    if parser.rest.is_empty() {
        return Ok(filter);
    }
    Err(mistake(parser.take(1), "this closes no parenthesis", "remove it, or put the text in quotes"))
}

struct Parser<'a> {
    rest: &'a str,
    terms: usize,
}

impl<'a> Parser<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        taken
    }

    /// Skips spaces, and says whether a list of terms ends here.
    fn is_at_end(&mut self) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.is_empty() || self.rest.starts_with(')')
    }

    fn terms(&mut self, depth: usize) -> Parsed<'a, Filter> {
        let mut filter = Filter::default();
        while !self.is_at_end() {
            let sign = self.take(self.rest.starts_with(['+', '-']).into());
            if self.is_at_end() || self.rest.starts_with(['+', '-']) {
                let advice = format!("write {sign}word, or put the text in quotes");
                return Err(mistake(sign, "a term must follow this sign", advice));
            }
            self.terms += 1;
            if self.terms > MAX_TERMS {
                return Err(mistake(self.rest, format!("it has more than {MAX_TERMS} terms"), "$regex can join some"));
            }
            let term = self.term(depth)?;
            match sign {
                "+" => filter.required.push(term),
                "-" => filter.excluded.push(term),
                _ => filter.optional.push(term),
            }
        }
        Ok(filter)
    }

    fn term(&mut self, depth: usize) -> Parsed<'a, Term> {
        if self.rest.starts_with('(') {
            self.nested(depth)
        } else if self.rest.starts_with('$') {
            self.take(1);
            let name = self.take(self.rest.find(|symbol: char| !symbol.is_alphanumeric()).unwrap_or(self.rest.len()));
            self.function(name)
        } else if let Some((text, rest)) = quoted(self.rest)? {
            self.rest = rest;
            Ok(Term::Text(text))
        } else {
            self.word()
        }
    }

    fn nested(&mut self, depth: usize) -> Parsed<'a, Term> {
        let opening = self.take(1);
        if depth == DEEPEST {
            return Err(mistake(opening, format!("parentheses nest more than {DEEPEST} deep"), "remove some"));
        }
        let (is_empty, inner) = (self.is_at_end(), self.terms(depth + 1)?);
        self.rest = self.rest.strip_prefix(')').ok_or_else(|| mistake(opening, "this is never closed", "add a )"))?;
        if is_empty {
            return Err(mistake(opening, "these parentheses are empty", "remove them, or the space before them"));
        }
        Ok(Term::Nested(inner))
    }

    /// A word, a function without its dollar sign, or a call as it is shown, such as `vkCmdDraw(3, 1)`.
    fn word(&mut self) -> Parsed<'a, Term> {
        let (start, ends_word) = (self.rest, |symbol: char| symbol.is_whitespace() || "()".contains(symbol));
        let word = self.take(self.rest.find(ends_word).unwrap_or(self.rest.len()));
        if matches!(word, "&&" | "||" | "&" | "|") {
            return Err(mistake(word, "filters have no such operator", "write +a +b for both, and a b for either"));
        } else if !self.rest.starts_with('(') {
            return Ok(Term::Text(word.to_lowercase()));
        }
        let inside = closing(self.rest, false).map(|end| &self.rest[1..end]);
        let is_numbers = |text: &str| text.split(',').all(|number| number.trim().parse::<u64>().is_ok());
        let is_shown_call = ["draw", "dispatch"].contains(&&*word.to_lowercase()) && inside.is_none_or(is_numbers);
        let compares = inside.is_some_and(|inside| inside.contains(['<', '>', '=', '&']));
        if !is_shown_call && (compares || nearest(word, FUNCTIONS, 1).is_some()) {
            return self.function(word);
        }
        let unclosed = || self.rest.find(char::is_whitespace).unwrap_or(self.rest.len());
        let length = inside.map_or_else(unclosed, |inside| inside.len() + 2);
        self.take(length);
        Ok(Term::Text(start[..word.len() + length].to_lowercase()))
    }

    fn function(&mut self, name: &'a str) -> Parsed<'a, Term> {
        let known = FUNCTIONS.into_iter().find(|known| known.eq_ignore_ascii_case(name));
        let function = known.ok_or_else(|| unknown(name, "function", &FUNCTIONS))?;
        self.rest = self.rest.trim_start();
        if !self.rest.starts_with('(') {
            return Err(mistake(name, "a function needs parentheses", format!("write ${function}(...)")));
        }
        let end = closing(self.rest, function == "regex");
        let end = end.ok_or_else(|| mistake(&self.rest[..1], "this is never closed", "add a )"))?;
        let inside = self.take(end + 1)[1..end].trim();
        Ok(match function {
            "action" => Term::Condition(Condition::parse(Scope::Actions, inside)?),
            "draw" => Term::Condition(Condition::parse(Scope::Draws, inside)?),
            "dispatch" => Term::Condition(Condition::parse(Scope::Dispatches, inside)?),
            "event" => Term::Condition(Condition::parse(Scope::Events, inside)?),
            "param" => Term::Parameter(parameter(inside)?),
            "regex" => regex(inside)?,
            _ => Term::Parent(unquoted(inside)),
        })
    }
}

/// The text in the quotes that `text` starts with, in lower case, and what follows them.
fn quoted(text: &str) -> Parsed<'_, Option<(String, &str)>> {
    let mut symbols = text.chars();
    let (opening, closing) = match symbols.next() {
        Some(quote @ ('"' | '\'')) => (quote, quote),
        Some('“') => ('“', '”'),
        _ => return Ok(None),
    };
    let mut inside = String::new();
    while let Some(symbol) = symbols.next() {
        match symbol {
            _ if symbol == closing => return Ok(Some((inside.to_lowercase(), symbols.as_str()))),
            '\\' => inside.extend(symbols.next()),
            _ => inside.push(symbol),
        }
    }
    Err(mistake(&text[..opening.len_utf8()], "this quote is never closed", format!("add a {closing}")))
}

fn unquoted(text: &str) -> String {
    match quoted(text) {
        Ok(Some((inside, ""))) => inside,
        _ => text.to_lowercase(),
    }
}

/// The place of the parenthesis that closes the one which `text` starts with. Those in quotes do not count, nor
/// those in a regular expression's slashes or brackets.
fn closing(text: &str, is_regex: bool) -> Option<usize> {
    let (mut depth, mut awaited, mut symbols) = (0, None, text.char_indices());
    let start = text.len() - text[1..].trim_start().len();
    while let Some((place, symbol)) = symbols.next() {
        match (symbol, awaited) {
            ('\\', _) => drop(symbols.next()),
            (_, Some(end)) => awaited = (symbol != end).then_some(end),
            ('/', _) if is_regex && place == start && text[place + 1..].contains('/') => awaited = Some('/'),
            ('[', _) if is_regex && text[place..].contains(']') => awaited = Some(']'),
            ('"', _) if !is_regex && text[place + 1..].contains('"') => awaited = Some('"'),
            ('(', _) => depth += 1,
            (')', _) if depth == 1 => return Some(place),
            (')', _) => depth -= 1,
            _ => {}
        }
    }
    None
}

fn parameter(text: &str) -> Parsed<'_, Parameter> {
    let parts = text.split_once([':', '=']).map(|(name, value)| (name.trim(), value.trim_start_matches('=').trim()));
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|symbol| symbol.is_alphanumeric() || symbol == '_');
    match parts {
        Some((name, value)) if is_name(name) && !value.is_empty() => {
            Ok(Parameter { name: name.into(), value: unquoted(value) })
        }
        _ => Err(mistake(text, "$param needs a name and a value", "write it as in $param(vertexCount: 3)")),
    }
}

fn regex(text: &str) -> Parsed<'_, Term> {
    let advice = "write it as in $regex(/draw.*indirect/i), with a \\ before each of ()[]{}.*+?| that is plain text";
    let (pattern, options) = match text.strip_prefix('/') {
        Some(rest) => rest.rsplit_once('/').ok_or_else(|| mistake(&text[..1], "this slash is never closed", advice))?,
        None if text.is_empty() => return Err(mistake(text, "$regex needs a pattern", advice)),
        None => (text, ""),
    };
    if let Some((_, option)) = options.match_indices(|option| !"ixu".contains(option)).next() {
        return Err(mistake(option, "there is no such option", "use i to ignore case, or x to ignore spaces"));
    }
    let mut builder = RegexBuilder::new(pattern);
    builder.case_insensitive(options.contains('i')).ignore_whitespace(options.contains('x')).size_limit(LARGEST_REGEX);
    builder
        .build()
        .map(Term::Regex)
        .map_err(|cause| mistake(pattern, format!("bad regular expression: {cause}"), advice))
}
