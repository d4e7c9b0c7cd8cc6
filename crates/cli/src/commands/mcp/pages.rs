//! Cuts a long answer into pages, each of which is JSON.
//!
//! The first is the answer with its longest lists and texts cut short. Each later one has a JSON pointer `at` into the
//! answer so far, and `more` to append there.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::collections::VecDeque;

const PAGE_BYTES: usize = 20_000;
const KEPT_ANSWERS: usize = 8;

#[derive(Default)]
pub struct Pages {
    /// The latest long answers, each with its number.
    kept: VecDeque<(u64, Vec<String>)>,
    answers: u64,
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// Makes a value fit in some room if it can, and adds the pages that complete it.
fn cut(value: &mut Value, at: &str, room: usize, pages: &mut Vec<Value>) {
    if size(value) <= room {
        return;
    }
    match value {
        Value::Object(members) => {
            let mut sized: Vec<_> = members.iter_mut().map(|(name, member)| (size(member), name, member)).collect();
            sized.sort_by_key(|(size, ..)| *size);
            let mut room = room.saturating_sub(sized.iter().map(|(_, name, _)| name.len() + 4).sum());
            for (left, (_, name, member)) in (1..=sized.len()).rev().zip(sized) {
                cut(member, &format!("{at}/{}", name.replace('~', "~0").replace('/', "~1")), room / left, pages);
                room = room.saturating_sub(size(member));
            }
        }
        Value::Array(items) => {
            let (mut parts, mut room, mut inner) = (vec![Vec::new()], room, Vec::new());
            for (index, mut item) in std::mem::take(items).into_iter().enumerate() {
                cut(
                    &mut item,
                    &format!("{at}/{index}"),
                    if index == 0 { room.max(PAGE_BYTES / 4) } else { PAGE_BYTES },
                    &mut inner,
                );
                let needed = size(&item);
                if needed > room {
                    parts.push(Vec::new());
                    room = PAGE_BYTES;
                }
                room = room.saturating_sub(needed + 1);
                parts.last_mut().into_iter().for_each(|part| part.push(item.take()));
            }
            *items = parts.remove(0);
            pages.extend(parts.into_iter().map(|more| json!({"at": at, "more": more})).chain(inner));
        }
        Value::String(text) => {
            // Escapes may double it.
            let rest = text.split_off(text.floor_char_boundary(room / 2));
            let mut rest = rest.as_str();
            while !rest.is_empty() {
                let (more, later) = rest.split_at(rest.floor_char_boundary(PAGE_BYTES * 3 / 4));
                pages.push(json!({"at": at, "more": more}));
                rest = later;
            }
        }
        _ => {}
    }
}

impl Pages {
    pub fn first(&mut self, mut answer: Value) -> Result<impl Iterator<Item = String> + use<>> {
        let mut later = Vec::new();
        cut(&mut answer, "", PAGE_BYTES, &mut later);
        self.answers += 1;
        let pages: Vec<_> = [answer].iter().chain(&later).map(Value::to_string).collect();
        let first = page(self.answers, &pages, 1);
        if pages.len() > 1 {
            self.kept.push_front((self.answers, pages));
            self.kept.truncate(KEPT_ANSWERS);
        }
        first.context("the answer is empty")
    }

    pub fn turn(&self, cursor: &str) -> Result<impl Iterator<Item = String> + use<>> {
        let found = cursor.trim().split_once('/').and_then(|(answer, number)| {
            let (answer, pages) = self.kept.iter().find(|(own, _)| answer.parse() == Ok(*own))?;
            page(*answer, pages, number.parse().ok()?)
        });
        found
            .with_context(|| format!("there is no page {cursor:?}: only the last {KEPT_ANSWERS} long answers are kept"))
    }
}

/// A page, counted from 1, and then the way to the next.
fn page(answer: u64, pages: &[String], number: usize) -> Option<impl Iterator<Item = String> + use<>> {
    let next = (number < pages.len()).then(|| {
        let how =
            "The answer is cut short. `next_page` with this cursor gives `more` to append at the JSON pointer `at`.";
        json!({"page": number, "pages": pages.len(), "cursor": format!("{answer}/{}", number + 1), "note": how})
            .to_string()
    });
    Some([pages.get(number.checked_sub(1)?)?.clone()].into_iter().chain(next))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_are_small_and_make_up_the_answer() {
        let rows = |count: u32| Value::from_iter((0..count).map(|row| json!({"row": row, "name": "é\"".repeat(9)})));
        let shaders =
            json!([{"text": "x = é;\n".repeat(9000), "a/b": rows(2000)}, {"text": "y"}, {"values": rows(3000)}]);
        let answer = json!({"last": "1:9", "events": rows(5000), "passes": rows(900), "shaders": shaders});
        let (mut pages, parse) = (Pages::default(), |text: &String| serde_json::from_str::<Value>(text).unwrap());
        let mut texts: Vec<_> = pages.first(answer.clone()).unwrap().collect();
        let mut rebuilt = parse(&texts[0]);
        assert_eq!(rebuilt["last"], "1:9");
        while let [text, next] = &texts[..] {
            assert!(text.len() < PAGE_BYTES + 200, "{} bytes", text.len());
            texts = pages.turn(parse(next)["cursor"].as_str().unwrap()).unwrap().collect();
            let page = parse(&texts[0]);
            match (rebuilt.pointer_mut(page["at"].as_str().unwrap()).unwrap(), &page["more"]) {
                (Value::Array(items), Value::Array(more)) => items.extend_from_slice(more),
                (Value::String(text), Value::String(more)) => *text += more,
                other => panic!("{other:?}"),
            }
        }
        assert_eq!(rebuilt, answer);
    }
}
