//! Each command's definition, in the form of `crates/gl/api/src/definition.rs`.

use super::registry::{Command, Declaration};
use super::{Annotations, matches};
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

/// The scalar that a C type is passed as.
pub fn scalar(base: &str) -> &'static str {
    match base {
        "void" | "GLvoid" | "GLubyte" | "GLboolean" => "u8",
        "GLbyte" => "i8",
        "GLchar" | "GLcharARB" | "char" => "char",
        "GLshort" => "i16",
        "GLushort" | "GLhalfNV" => "u16",
        "GLint" | "GLsizei" | "GLfixed" | "GLclampx" | "int" | "int32_t" | "Bool" | "Status" | "EGLint" => "i32",
        "EGLNativeFileDescriptorKHR" => "i32",
        "GLuint" | "GLenum" | "GLbitfield" | "GLhandleARB" | "unsigned int" | "EGLBoolean" | "EGLenum" => "u32",
        "GLfloat" | "GLclampf" | "float" => "f32",
        "GLdouble" | "GLclampd" => "f64",
        "GLint64" | "GLint64EXT" | "int64_t" | "GLintptr" | "GLsizeiptr" | "GLintptrARB" | "GLsizeiptrARB" => "i64",
        "GLuint64" | "GLuint64EXT" => "u64",
        // Handles, X ids and callbacks.
        _ => "address",
    }
}

fn row<'a>(rows: &'a [[String; 3]], command: &str, parameter: &str) -> Option<&'a str> {
    rows.iter().find(|row| matches(&row[0], command) && matches(&row[1], parameter)).map(|row| row[2].as_str())
}

fn place(command: &Command, name: &str) -> Option<usize> {
    command.parameters.iter().position(|parameter| parameter.name == name)
}

fn element(command: &Command, of: &Declaration, annotations: &Annotations) -> Result<Value> {
    let is_name = matches!(of.base.as_str(), "GLuint" | "GLhandleARB");
    let class =
        row(&annotations.names.rows, &command.result.name, &of.name).or(of.class.as_deref()).filter(|_| is_name);
    let group = of.group.clone().unwrap_or_default();
    Ok(match (class, of.base.as_str()) {
        (Some(class), _) => match class.strip_prefix("by ") {
            Some(other) => json!({"name_by": place(command, other).context("no such parameter")?}),
            None => json!({"name": match class {
                "shader" => "program".into(),
                "display list" => "list".into(),
                class => class.replace(' ', "_"),
            }}),
        },
        (_, "GLenum") => json!({"enum": group}),
        (_, "GLint") if group == "InternalFormat" => json!({"enum": group}),
        (_, "GLbitfield") => json!({"bits": group}),
        (_, "GLboolean") => json!("boolean"),
        (_, "GLint") if of.name == "location" => json!("location"),
        (_, base) => json!(scalar(base)),
    })
}

/// Reads `4`, `count` or `count*4`.
fn expression(command: &Command, text: &str) -> Option<Value> {
    let (count, times) = text.split_once('*').unwrap_or((text, "1"));
    match (count.parse::<u32>(), place(command, count.trim()).filter(|&at| command.parameters[at].pointers == 0)) {
        (Ok(constant), _) => Some(json!({"constant": constant})),
        (_, count) => Some(json!({"count": [count?, times.trim().parse::<u32>().ok()?]})),
    }
}

fn length(command: &Command, of: &Declaration, is_question: bool, annotations: &Annotations) -> Option<Value> {
    let ruled = row(&annotations.lengths.rows, &command.result.name, &of.name);
    if !of.is_const && is_question && ruled != Some("1") {
        return Some(json!(ruled.filter(|rule| matches!(*rule, "packed" | "query_result")).unwrap_or("omitted")));
    }
    if let Some(rule) = ruled {
        return expression(command, rule).or(Some(json!(rule)));
    }
    let stated = of.length.as_deref();
    let found = match (scalar(&of.base), of.pointers) {
        ("char", 1) => {
            let lengths = [stated.unwrap_or_default(), "length"].map(|name| place(command, name));
            Some(json!({"text": lengths.into_iter().flatten().find(|&at| command.parameters[at].pointers == 0)}))
        }
        ("char", _) => stated.and_then(|count| place(command, count)).map(|count| json!({"texts": count})),
        (_, 1) => stated.and_then(|text| expression(command, text)),
        _ => None,
    };
    found.or(is_question.then(|| json!("omitted")))
}

/// The parameters and the result. `names` has the parameters' names, and `command` is what it is an alias of.
pub fn signature(
    names: &Command,
    command: &Command,
    effect: &str,
    annotations: &Annotations,
) -> Result<(Value, Value)> {
    let mut parameters = Vec::new();
    for (of, Declaration { name, .. }) in command.parameters.iter().zip(&names.parameters) {
        parameters.push(if of.pointers == 0 {
            json!({"name": name, "type": element(command, of, annotations)?})
        } else if matches!(effect, "window" | "present") {
            json!({"name": name, "type": "address"})
        } else {
            let Some(length) = length(command, of, matches!(effect, "ask" | "read"), annotations) else {
                bail!("nothing says how long {} of {} is", of.name, command.result.name);
            };
            let mut parameter = json!({"name": name, "type": element(command, of, annotations)?, "length": length});
            if !of.is_const {
                parameter["output"] = true.into();
            }
            parameter
        });
    }
    let result = match &command.result {
        Declaration { pointers: 1.., .. } => json!("address"),
        Declaration { base, .. } if base == "void" => Value::Null,
        result => element(command, result, annotations)?,
    };
    Ok((parameters.into(), result))
}

/// Reads a line such as `Drawable(u64 drawable, bytes description)`.
pub fn added(line: &str) -> Result<(String, Value)> {
    let (name, list) = line.trim_end_matches(')').split_once('(').context("an added call has no parameters")?;
    let parameter = |(kind, name): (&str, &str)| match kind {
        "bytes" => json!({"name": name, "type": "u8", "length": "given"}),
        "enum" => json!({"name": name, "type": {"enum": ""}}),
        _ => json!({"name": name, "type": kind}),
    };
    Ok((format!("framelens{name}"), list.split(", ").filter_map(|one| one.split_once(' ')).map(parameter).collect()))
}
