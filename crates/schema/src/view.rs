//! A call as JSON, read straight from the wire with the capture's own schema.

use crate::table::{Field, Form, Kind};
use crate::wire::Cursor;
use crate::{Element, First, Layout, MAX_DEPTH, Malformed, Schema, malformed};
use serde_json::{Map, Value, json};

/// Byte arrays show this many bytes, and their length.
const SHOWN_BYTES: usize = 256;
/// A call may have this many values, plus four for each of its bytes.
const BASE_BUDGET: usize = 4096;

/// The API's names for numbers.
pub trait Names {
    fn name(&self, enumeration: &str, value: i64) -> Option<&str>;
}

/// The arguments of a call, by name and in their declared order.
pub fn view(
    schema: &Schema,
    command: &Layout,
    bytes: &[u8],
    first: First,
    names: &dyn Names,
) -> Result<Map<String, Value>, Malformed> {
    let mut viewer = Viewer { schema, names, input: Cursor(bytes), budget: BASE_BUDGET + 4 * bytes.len() };
    viewer.structure(command, |field| first == First::Included || field.member != 0, 0)
}

/// An integer of the given type, by name where it has one.
pub fn show_value(element: &Element, value: i64, names: &dyn Names) -> Value {
    match element {
        Element::Enum(name) => names.name(name, value).map_or(value.into(), Value::from),
        Element::Flags(name) | Element::Flags64(name) if value != 0 => {
            let bits = (0..64).map(|bit| 1i64 << bit).filter(|bit| value & bit != 0);
            let words = bits.map(|bit| names.name(name, bit).map_or_else(|| format!("{bit:#x}"), String::from));
            words.collect::<Vec<_>>().join(" | ").into()
        }
        Element::Handle(_) | Element::AnyHandle(_) if value == 0 => Value::Null,
        Element::Handle(_) | Element::AnyHandle(_) => (value as u64).to_string().into(),
        Element::I32 | Element::I64 => value.into(),
        _ => (value as u64).into(),
    }
}

struct Viewer<'a> {
    schema: &'a Schema,
    names: &'a dyn Names,
    input: Cursor<'a>,
    budget: usize,
}

impl Viewer<'_> {
    fn structure(
        &mut self,
        layout: &Layout,
        on_wire: impl Fn(&Field) -> bool,
        depth: usize,
    ) -> Result<Map<String, Value>, Malformed> {
        if depth > MAX_DEPTH {
            return Err(malformed(format!("structures nest deeper than {MAX_DEPTH}")));
        }
        let members = &layout.definition.members;
        let mut values = Vec::new();
        for field in &layout.fields {
            self.spend()?;
            if on_wire(field) && !matches!(field.kind, Kind::Tag | Kind::Address) {
                let value = self.field(field, &members[field.member].element, depth)?;
                if !(field.kind == Kind::Chain && value.is_null()) {
                    values.push((field.member, value));
                }
            }
        }
        values.sort_by_key(|(member, _)| *member);
        Ok(values.into_iter().map(|(member, value)| (members[member].name.clone(), value)).collect())
    }

    fn spend(&mut self) -> Result<(), Malformed> {
        self.budget = self.budget.checked_sub(1).ok_or_else(|| malformed("the call has too many values"))?;
        Ok(())
    }

    fn field(&mut self, field: &Field, element: &Element, depth: usize) -> Result<Value, Malformed> {
        if field.form == Form::One {
            return self.element(field.kind, element, depth);
        }
        let Some(count) = self.input.nullable_length()? else { return Ok(Value::Null) };
        match element {
            Element::Char => Ok(String::from_utf8_lossy(self.input.bytes(count)?).into()),
            Element::Byte => Ok(show_bytes(self.input.bytes(count)?)),
            Element::Word => {
                let words = (0..count).map(|_| self.word()).collect::<Result<Vec<_>, _>>()?;
                let floats: Vec<_> = words.iter().map(|&word| show_float(f32::from_bits(word))).collect();
                Ok(json!({"float32": floats, "uint32": words}))
            }
            _ if count == 1 && field.is_single_pointer() => self.element(field.kind, element, depth),
            _ => (0..count).map(|_| self.element(field.kind, element, depth)).collect(),
        }
    }

    fn word(&mut self) -> Result<u32, Malformed> {
        Ok(self.input.bytes(4)?.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)))
    }

    fn element(&mut self, kind: Kind, element: &Element, depth: usize) -> Result<Value, Malformed> {
        Ok(match kind {
            Kind::Byte => self.input.bytes(1)?[0].into(),
            Kind::I32 | Kind::I64 => show_value(element, self.input.signed()?, self.names),
            Kind::Raw32 => show_float(f32::from_bits(self.word()?)),
            Kind::Text => match self.input.nullable_length()? {
                Some(length) => String::from_utf8_lossy(self.input.bytes(length)?).into(),
                None => Value::Null,
            },
            Kind::Struct(index) => {
                self.structure(&self.schema.layouts()[usize::from(index)], |_| true, depth + 1)?.into()
            }
            Kind::Chain => {
                let mut links = Vec::new();
                while let Some(tag) = self.input.nullable_length()? {
                    let layout = self.schema.tagged(tag as u32);
                    let layout = layout.ok_or_else(|| malformed(format!("structure type {tag} is unknown")))?;
                    let members = self.structure(layout, |field| field.kind != Kind::Chain, depth + 1)?;
                    links.push(json!({ layout.definition.name.as_str(): members }));
                }
                if links.is_empty() { Value::Null } else { links.into() }
            }
            _ => show_value(element, self.input.unsigned()? as i64, self.names),
        })
    }
}

/// Goes through the shortest decimal form, so that 0.1 does not show as 0.10000000149. JSON has no NaN or infinity.
pub fn show_float(number: impl ToString) -> Value {
    let text = number.to_string();
    text.parse().ok().and_then(serde_json::Number::from_f64).map_or(Value::String(text), Value::Number)
}

/// Data by its length and its first bytes.
pub fn show_bytes(bytes: &[u8]) -> Value {
    let shown = bytes.iter().take(SHOWN_BYTES);
    json!({"bytes": bytes.len(), "hex": shown.map(|byte| format!("{byte:02x}")).collect::<String>()})
}
