//! Follows directives.

use crate::constants::evaluate;
use crate::macros::Macros;
use crate::tokens::{Lexeme, Token, lines};
use crate::tree::nest;
use crate::{Result, Version};

/// What only the driver knows.
pub trait Compiler {
    fn is_es(&self) -> bool;
    /// Whether it defines a macro of its own, such as an extension's name, for shaders of a version.
    fn defines(&mut self, version: Version, name: &str) -> bool;
}

pub struct Preprocessed {
    pub version: Version,
    /// Each `#extension` and `#pragma`.
    pub directives: Vec<String>,
    pub tokens: Vec<Token>,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// A later one may be.
    Waiting,
    Over,
}

struct Reader<'a> {
    compiler: &'a mut dyn Compiler,
    macros: Macros,
    branches: Vec<Branch>,
    /// Tokens that wait for expansion, since a macro's arguments may span lines.
    pending: Vec<Token>,
    done: Preprocessed,
}

pub fn preprocess(text: &str, compiler: &mut dyn Compiler) -> Result<Preprocessed> {
    let version = Version::oldest(compiler.is_es());
    let done = Preprocessed { version, directives: Vec::new(), tokens: Vec::new() };
    let mut reader = Reader { compiler, macros: Macros::default(), branches: Vec::new(), pending: Vec::new(), done };
    for (name, value) in [("__LINE__", 0), ("__FILE__", 0), ("__VERSION__", version.number)] {
        reader.macros.set(name, value);
    }
    for line in lines(text) {
        match &line[..] {
            [hash, name, rest @ ..] if &*hash.token == "#" => reader.directive(&name.token, rest)?,
            [hash] if &*hash.token == "#" => {}
            _ if reader.is_active() => reader.pending.extend(line.into_iter().map(|lexeme| lexeme.token)),
            _ => {}
        }
    }
    reader.flush()?;
    if reader.branches.is_empty() { Ok(reader.done) } else { Err("an #if has no #endif".into()) }
}

impl Reader<'_> {
    fn is_active(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Taken)
    }

    fn flush(&mut self) -> Result<()> {
        self.done.tokens.extend(self.macros.expand(std::mem::take(&mut self.pending))?);
        Ok(())
    }

    fn is_defined(&mut self, name: &str) -> bool {
        let is_reserved = name.starts_with("GL_") || name.starts_with("__");
        self.macros.has(name) || is_reserved && self.compiler.defines(self.done.version, name)
    }

    fn holds(&mut self, condition: &[Lexeme]) -> Result<bool> {
        let (mut tokens, mut is_asked) = (Vec::new(), false);
        for Lexeme { token, .. } in condition {
            match &**token {
                "defined" => is_asked = true,
                name if is_asked && name != "(" => {
                    tokens.push(u8::from(self.is_defined(name)).to_string().into());
                    is_asked = false;
                }
                _ => tokens.push(token.clone()),
            }
        }
        let nodes = nest(self.macros.expand(tokens)?)?;
        let value = evaluate(&nodes, &mut |name| Some(u8::from(self.is_defined(name)).into()));
        value.map(|value| value != 0.0).ok_or_else(|| "the condition of an #if cannot be worked out".into())
    }

    fn directive(&mut self, name: &str, rest: &[Lexeme]) -> Result<()> {
        let word = |place: usize| rest.get(place).map_or("", |lexeme| &lexeme.token);
        let branch = |holds| if holds { Branch::Taken } else { Branch::Waiting };
        let spelled =
            || rest.iter().flat_map(|it| [if it.follows_space { " " } else { "" }, &it.token]).collect::<String>();
        match name {
            "if" | "ifdef" | "ifndef" if !self.is_active() => self.branches.push(Branch::Over),
            "if" | "ifdef" | "ifndef" => {
                let holds =
                    if name == "if" { self.holds(rest)? } else { self.is_defined(word(0)) == (name == "ifdef") };
                self.branches.push(branch(holds));
            }
            "elif" | "else" | "endif" => match self.branches.pop().ok_or_else(|| format!("an #{name} has no #if"))? {
                _ if name == "endif" => {}
                Branch::Waiting => {
                    let holds = name == "else" || self.holds(rest)?;
                    self.branches.push(branch(holds));
                }
                _ => self.branches.push(Branch::Over),
            },
            _ if !self.is_active() => {}
            "define" => self.flush().map(|()| self.macros.define(rest))?,
            "undef" => self.flush().map(|()| self.macros.undefine(word(0)))?,
            "version" => {
                let number = word(0).parse().map_err(|_| "its #version has no number")?;
                let (is_es, is_compatible) = (number == 100 || word(1) == "es", word(1) == "compatibility");
                self.done.version = Version { number, is_es, is_compatible };
                self.macros.set("__VERSION__", number);
            }
            "extension" | "pragma" => self.done.directives.push(format!("#{name}{}", spelled())),
            "line" => {}
            _ => return Err(format!("it has #{name}{}", spelled())),
        }
        Ok(())
    }
}
