//! Tokens, nested by their brackets.

use crate::Result;
use crate::tokens::{Token, is_name};

const MAX_NESTING: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Word(Token),
    Round(Vec<Node>),
    Square(Vec<Node>),
    Curly(Vec<Node>),
}

impl Node {
    /// The text is printed as it is, so it may be a whole statement.
    pub fn of(text: &str) -> Node {
        Node::Word(text.into())
    }

    /// Empty for brackets.
    pub fn word(&self) -> &str {
        if let Node::Word(token) = self { token } else { "" }
    }

    pub fn is(&self, word: &str) -> bool {
        self.word() == word
    }

    pub fn name(&self) -> Option<&str> {
        Some(self.word()).filter(|word| is_name(word))
    }

    pub fn inside(&self) -> &[Node] {
        match self {
            Node::Word(_) => &[],
            Node::Round(nodes) | Node::Square(nodes) | Node::Curly(nodes) => nodes,
        }
    }

    fn inside_mut(&mut self) -> Option<&mut Vec<Node>> {
        match self {
            Node::Word(_) => None,
            Node::Round(nodes) | Node::Square(nodes) | Node::Curly(nodes) => Some(nodes),
        }
    }
}

pub fn nest(tokens: Vec<Token>) -> Result<Vec<Node>> {
    let (mut outer, mut nodes) = (Vec::new(), Vec::new());
    for token in tokens {
        let (opener, wrap): (_, fn(_) -> _) = match &*token {
            "(" | "[" | "{" if outer.len() == MAX_NESTING => {
                return Err(format!("its brackets nest more than {MAX_NESTING} deep"));
            }
            "(" | "[" | "{" => {
                outer.push((token, std::mem::take(&mut nodes)));
                continue;
            }
            ")" => ("(", Node::Round),
            "]" => ("[", Node::Square),
            "}" => ("{", Node::Curly),
            _ => {
                nodes.push(Node::Word(token));
                continue;
            }
        };
        let opened = outer.pop().filter(|(token, _)| &**token == opener);
        let inside = std::mem::replace(&mut nodes, opened.ok_or_else(|| format!("a {token} has no {opener}"))?.1);
        nodes.push(wrap(inside));
    }
    outer.pop().map_or(Ok(nodes), |(token, _)| Err(format!("a {token} is not closed")))
}

/// Visits the list, and then each list inside it.
pub fn each_list<'a>(nodes: &'a [Node], visit: &mut dyn FnMut(&'a [Node])) {
    visit(nodes);
    nodes.iter().filter(|node| !node.inside().is_empty()).for_each(|node| each_list(node.inside(), visit));
}

pub fn each_list_mut(nodes: &mut Vec<Node>, visit: &mut dyn FnMut(&mut Vec<Node>)) {
    visit(nodes);
    nodes.iter_mut().filter_map(Node::inside_mut).for_each(|inside| each_list_mut(inside, visit));
}

pub fn mentions(nodes: &[Node], word: &str) -> bool {
    nodes.iter().any(|node| node.is(word) || mentions(node.inside(), word))
}

/// With a statement to a line.
pub fn print(nodes: &[Node], depth: usize, out: &mut String) {
    print_list(nodes, depth, true, out);
}

fn print_list(nodes: &[Node], depth: usize, has_statements: bool, out: &mut String) {
    let mut last: Option<&Node> = None;
    for node in nodes {
        let follows_operand = last.is_some_and(|last| last.name().is_some() || last.word().is_empty());
        let is_postfix = follows_operand && (node.is(".") || matches!(node, Node::Round(_) | Node::Square(_)));
        let is_member = last.is_some_and(|last| last.is(".")) && node.name().is_some();
        if out.ends_with('\n') {
            out.push_str(&"    ".repeat(depth));
        } else if last.is_some() && !(is_postfix || is_member || node.is(";") || node.is(",")) {
            out.push(' ');
        }
        match node {
            Node::Word(token) => out.push_str(token),
            Node::Round(inside) | Node::Square(inside) => {
                let [open, close] = if matches!(node, Node::Round(_)) { ['(', ')'] } else { ['[', ']'] };
                out.push(open);
                print_list(inside, depth, false, out);
                out.push(close);
            }
            Node::Curly(inside) => {
                out.push_str("{\n");
                print_list(inside, depth + 1, true, out);
                out.extend([&"    ".repeat(depth), "}\n"]);
            }
        }
        if has_statements && node.is(";") {
            out.push('\n');
        }
        last = Some(node);
    }
}
