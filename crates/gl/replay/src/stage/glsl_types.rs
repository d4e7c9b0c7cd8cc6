//! The types that a driver reports of a program's variables.

use framelens_gl_api::{enum_name, gl};
use framelens_layout::{Member, Scalar, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Declared {
    /// A matrix is tightly packed, by columns.
    Value(Type),
    /// With the target of its texture.
    Sampler(u32),
    Image,
    Counter,
}

/// A type's name spells it out, as in `GL_UNSIGNED_INT_SAMPLER_2D_ARRAY` or `GL_DOUBLE_MAT3x2`.
pub fn declared(kind: u32) -> Option<Declared> {
    #[rustfmt::skip]
    const TARGETS: [(&str, u32); 12] = [
        ("CUBE_MAP_ARRAY", gl::TEXTURE_CUBE_MAP_ARRAY), ("CUBE", gl::TEXTURE_CUBE_MAP), ("BUFFER", gl::TEXTURE_BUFFER),
        ("MULTISAMPLE_ARRAY", gl::TEXTURE_2D_MULTISAMPLE_ARRAY), ("MULTISAMPLE", gl::TEXTURE_2D_MULTISAMPLE),
        ("1D_ARRAY", gl::TEXTURE_1D_ARRAY), ("2D_ARRAY", gl::TEXTURE_2D_ARRAY), ("RECT", gl::TEXTURE_RECTANGLE),
        ("EXTERNAL", gl::TEXTURE_EXTERNAL_OES), ("1D", gl::TEXTURE_1D), ("2D", gl::TEXTURE_2D), ("3D", gl::TEXTURE_3D),
    ];
    let name = enum_name("UniformType", kind);
    if name.contains("SAMPLER") {
        return TARGETS.into_iter().find(|(word, _)| name.contains(word)).map(|(_, target)| Declared::Sampler(target));
    } else if name.contains("IMAGE") || name.contains("COUNTER") {
        return Some(if name.contains("IMAGE") { Declared::Image } else { Declared::Counter });
    }
    let bits = if name.contains("64") || name.contains("DOUBLE") { 64 } else { 32 };
    let scalar = match name.strip_prefix("GL_")?.get(..3)? {
        "FLO" | "DOU" => Scalar::Float { bits },
        "INT" => Scalar::Int { bits },
        "UNS" => Scalar::Uint { bits },
        "BOO" => Scalar::Bool,
        _ => return None,
    };
    let after = |word: &str, skipped: usize| name.split_once(word)?.1.chars().nth(skipped)?.to_digit(10);
    Some(Declared::Value(match (after("_MAT", 0), after("_VEC", 0)) {
        (Some(columns), _) => {
            let rows = after("_MAT", 2).unwrap_or(columns);
            Type::Matrix { scalar, columns, rows, stride: rows * scalar.bytes(), row_major: false }
        }
        (_, Some(count)) => Type::Vector(scalar, count),
        _ => Type::Scalar(scalar),
    }))
}

/// A member of a block, as the driver lists it: a value or an array of values, with a name like `lights[2].colour`.
pub struct Leaf {
    pub path: String,
    pub offset: u32,
    pub ty: Type,
    /// Of the outermost array in a storage block, of which only one element is listed. A count of zero is unsized.
    pub top_count: u32,
    pub top_stride: u32,
}

/// GLSL compilers allow far less.
const MAX_DEPTH: u32 = 64;

/// Builds the structures and arrays that some leaves belong to.
pub fn block_type(name: &str, leaves: &[Leaf]) -> Type {
    let prefix = format!("{name}.");
    let paths: Vec<_> =
        leaves.iter().map(|leaf| (leaf.path.strip_prefix(&prefix).unwrap_or(&leaf.path), leaf)).collect();
    Type::Struct { name: name.into(), members: members(&paths, 0, 0) }
}

/// Splits off each path's first name or index, and groups by it.
fn grouped<'a>(paths: &[(&'a str, &'a Leaf)]) -> Vec<(&'a str, Vec<(&'a str, &'a Leaf)>)> {
    let split = |&(path, leaf): &(&'a str, &'a Leaf)| {
        let path = path.strip_prefix('.').unwrap_or(path);
        let end = path
            .char_indices()
            .skip(1)
            .find(|(_, symbol)| matches!(symbol, '.' | '['))
            .map_or(path.len(), |(at, _)| at);
        (&path[..end], (&path[end..], leaf))
    };
    let mut all: Vec<_> = paths.iter().map(split).collect();
    all.sort_by_key(|&(first, (_, leaf))| (first, leaf.offset));
    let groups = all.chunk_by(|one, next| one.0 == next.0);
    let mut groups: Vec<(_, Vec<_>)> =
        groups.map(|group| (group[0].0, group.iter().map(|one| one.1).collect())).collect();
    groups.sort_by_key(|(_, group)| group[0].1.offset);
    groups
}

fn members(paths: &[(&str, &Leaf)], start: u32, depth: u32) -> Vec<Member> {
    let member = |(name, rest): (&str, Vec<(&str, &Leaf)>)| Member {
        name: name.into(),
        offset: rest[0].1.offset - start,
        ty: type_of(name, &rest, depth),
    };
    grouped(paths).into_iter().map(member).collect()
}

/// The paths are in the order of their offsets.
fn type_of(name: &str, paths: &[(&str, &Leaf)], depth: u32) -> Type {
    let (path, first) = paths[0];
    if path.is_empty() || depth > MAX_DEPTH {
        return first.ty.clone();
    } else if !path.starts_with('[') {
        return Type::Struct { name: format!("{name}_t"), members: members(paths, first.offset, depth + 1) };
    }
    let elements = grouped(paths);
    let element = Box::new(type_of(name, &elements[0].1, depth + 1));
    if depth == 0 && first.top_stride > 0 {
        return Type::Array {
            element,
            count: Some(first.top_count).filter(|&count| count > 0),
            stride: first.top_stride,
        };
    }
    let stride = elements.get(1).map_or(element.size() as u32, |(_, second)| second[0].1.offset - first.offset);
    Type::Array { element, count: Some(elements.len() as u32), stride }
}
