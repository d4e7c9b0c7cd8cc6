//! Calls as JSON.

use crate::call::element;
use crate::names::name_in_group;
use crate::{Definition, Length, Parameter, Type, Value, Word, enum_name};
use framelens_schema::{show_bytes, show_float};
use serde_json::{Map, Value as Json};

const SHOWN_ELEMENTS: usize = 4096;

pub fn show_word(of: &Type, word: u64) -> Json {
    match of {
        Type::F32 => show_float(f32::from_word(word)),
        Type::F64 => show_float(f64::from_word(word)),
        Type::Boolean => (word != 0).into(),
        Type::Enum(group) => enum_name(group, word as u32).into(),
        Type::Bits(group) if word != 0 => {
            let name = |bits: u32| name_in_group(group, bits).map(String::from);
            let bits = (0..32).map(|bit| 1 << bit).filter(|bit| word as u32 & bit != 0);
            let each =
                || bits.map(|bit| name(bit).unwrap_or_else(|| format!("{bit:#x}"))).collect::<Vec<_>>().join(" | ");
            name(word as u32).unwrap_or_else(each).into()
        }
        Type::Address if word == 0 => Json::Null,
        Type::Address => format!("{word:#x}").into(),
        _ if of.is_signed() => (word as i64).into(),
        _ => word.into(),
    }
}

fn show_value(parameter: &Parameter, value: Value) -> Option<Json> {
    let (of, text) = (&parameter.element, |bytes| Json::from(String::from_utf8_lossy(bytes)));
    Some(match (value, parameter.length) {
        (Value::Omitted, _) | (_, Some(Length::Null)) => return None,
        (Value::Word(word), None) => show_word(of, word),
        (Value::Word(offset), Some(Length::Vertices | Length::Indices | Length::Indirect)) => offset.into(),
        (Value::Word(0), _) => Json::Null,
        (Value::Word(offset), _) => offset.into(),
        (Value::Bytes(bytes), Some(Length::Text(_))) => text(bytes.strip_suffix(&[0]).unwrap_or(bytes)),
        (Value::Bytes(bytes), Some(Length::Texts(_))) => bytes
            .split_inclusive(|&byte| byte == 0)
            .take(SHOWN_ELEMENTS)
            .map(|one| text(&one[..one.len() - 1]))
            .collect(),
        (Value::Bytes(bytes), _) if parameter.name == "description" => serde_json::from_slice(bytes).ok()?,
        (Value::Bytes(bytes), length) => {
            let is_data = *of == Type::U8 && !matches!(length, Some(Length::Constant(_)));
            if is_data || bytes.len() > SHOWN_ELEMENTS * of.bytes() {
                return Some(show_bytes(bytes));
            }
            bytes.chunks_exact(of.bytes()).map(|one| show_word(of, element(one, of))).collect()
        }
    })
}

/// Objects show as the program's own names. What was not recorded is left out.
pub fn show_arguments(definition: &Definition, values: &[Value]) -> Map<String, Json> {
    let shown = |(parameter, &value): (&Parameter, _)| Some((parameter.name.clone(), show_value(parameter, value)?));
    let mut arguments: Map<_, _> = definition.parameters.iter().zip(values).filter_map(shown).collect();
    // Many parameters of textures and samplers are constants passed as numbers.
    let takes_numbers = |name: &str| {
        ["LOD", "LEVEL", "LENGTH", "HEIGHT", "SKIP", "FOG_", "ANGLE"].iter().any(|word| name.contains(word))
    };
    if arguments.get("pname").and_then(Json::as_str).is_some_and(|name| !takes_numbers(name))
        && let Some(param) = arguments.get_mut("param")
        && let Some(value @ 512.0..65536.0) = param.as_f64().filter(|value| value.fract() == 0.0)
    {
        *param = enum_name("", value as u32).into();
    }
    arguments
}
