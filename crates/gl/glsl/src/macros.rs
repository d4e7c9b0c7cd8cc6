//! Expands macros.

use crate::Result;
use crate::tokens::{Lexeme, Token, is_name};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::rc::Rc;

const MAX_TOKENS: usize = 4 << 20;
const MAX_NESTING: usize = 100;

struct Macro {
    parameters: Option<Vec<Token>>,
    body: Vec<Token>,
}

/// A token, with the macros that it came out of. Those do not apply to it again.
#[derive(Clone)]
struct Traced(Token, Rc<[Token]>);

#[derive(Default)]
pub struct Macros {
    known: FxHashMap<Token, Rc<Macro>>,
    /// How many tokens have been handled so far.
    work: usize,
}

impl Macros {
    pub fn has(&self, name: &str) -> bool {
        self.known.contains_key(name)
    }

    pub fn set(&mut self, name: &str, value: u32) {
        self.known.insert(name.into(), Rc::new(Macro { parameters: None, body: vec![value.to_string().into()] }));
    }

    pub fn undefine(&mut self, name: &str) {
        self.known.remove(name);
    }

    /// From what follows `#define`.
    pub fn define(&mut self, line: &[Lexeme]) {
        let Some((name, rest)) = line.split_first() else { return };
        let takes_arguments = rest.first().is_some_and(|next| &*next.token == "(" && !next.follows_space);
        let mut tokens = rest.iter().map(|lexeme| Rc::clone(&lexeme.token));
        let parameters = takes_arguments
            .then(|| tokens.by_ref().take_while(|token| &**token != ")").filter(|token| is_name(token)).collect());
        self.known.insert(Rc::clone(&name.token), Rc::new(Macro { parameters, body: tokens.collect() }));
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>> {
        let fresh: Rc<[Token]> = Rc::new([]);
        let input = tokens.into_iter().map(|token| Traced(token, Rc::clone(&fresh))).collect();
        Ok(self.rescan(input, 0)?.into_iter().map(|traced| traced.0).collect())
    }

    fn rescan(&mut self, mut input: VecDeque<Traced>, depth: usize) -> Result<Vec<Traced>> {
        let mut output = Vec::new();
        self.spend(input.len())?;
        while let Some(Traced(name, origins)) = input.pop_front() {
            let is_called = input.front().is_some_and(|next| &*next.0 == "(");
            let applies = |found: &&Rc<Macro>| !origins.contains(&name) && (found.parameters.is_none() || is_called);
            let Some(found) = self.known.get(&name).filter(applies).cloned() else {
                output.push(Traced(name, origins));
                continue;
            };
            if depth.max(origins.len()) > MAX_NESTING {
                return Err(format!("its macros nest more than {MAX_NESTING} deep"));
            }
            let arguments = if found.parameters.is_some() { arguments(&mut input, &name)? } else { Vec::new() };
            let origins = origins.iter().cloned().chain([name]).collect();
            self.substitute(&found, &arguments, &origins, depth)?.into_iter().rev().for_each(|it| input.push_front(it));
        }
        Ok(output)
    }

    fn substitute(
        &mut self,
        found: &Macro,
        arguments: &[Vec<Traced>],
        origins: &Rc<[Token]>,
        depth: usize,
    ) -> Result<Vec<Traced>> {
        let is_paste = |place: usize| found.body.get(place).is_some_and(|token| &**token == "##");
        let (mut output, mut has_left) = (Vec::<Traced>::new(), false);
        for (place, token) in found.body.iter().enumerate().filter(|&(place, _)| !is_paste(place)) {
            let is_joined = is_paste(place.wrapping_sub(1));
            let parameter = found.parameters.iter().flatten().position(|name| name == token);
            let mut part = match parameter.map(|parameter| arguments.get(parameter).cloned().unwrap_or_default()) {
                Some(argument) if is_joined || is_paste(place + 1) => argument,
                Some(argument) => self.rescan(argument.into(), depth + 1)?,
                None => vec![Traced(Rc::clone(token), Rc::clone(origins))],
            };
            // What expanded to itself inside an argument stays as it is.
            for traced in part.iter_mut().filter(|traced| !traced.1.contains(&traced.0)) {
                traced.1 = Rc::clone(origins);
            }
            if let Some(first) = part.first_mut().filter(|_| is_joined && has_left)
                && let Some(left) = output.pop()
            {
                first.0 = format!("{}{}", left.0, first.0).into();
                self.spend(first.0.len())?;
            }
            has_left = !part.is_empty() || is_joined && has_left;
            self.spend(part.len() + 1)?;
            output.extend(part);
        }
        Ok(output)
    }

    fn spend(&mut self, tokens: usize) -> Result<()> {
        self.work += tokens;
        if self.work > MAX_TOKENS { Err(format!("it expands to more than {MAX_TOKENS} tokens")) } else { Ok(()) }
    }
}

/// Takes them from the input, with the brackets around them.
fn arguments(input: &mut VecDeque<Traced>, name: &str) -> Result<Vec<Vec<Traced>>> {
    let (mut all, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
    input.pop_front();
    while let Some(traced) = input.pop_front() {
        match &*traced.0 {
            ")" if depth == 0 => return Ok(all.into_iter().chain([current]).collect()),
            "," if depth == 0 => all.push(std::mem::take(&mut current)),
            token => {
                depth += i32::from(token == "(") - i32::from(token == ")");
                current.push(traced);
            }
        }
    }
    Err(format!("the arguments of the macro {name} do not end"))
}
