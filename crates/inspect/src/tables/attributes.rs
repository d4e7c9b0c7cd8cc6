//! Reads the attributes of a mesh, and guesses what they mean.

use crate::Mesh;
use framelens_layout::{Column, Member, Type, columns};
use framelens_query::MeshStage;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Position,
    Normal,
    Colour,
    TextureCoordinate,
}

/// The more telling come first, so that `vertexNormal` is a normal and `texPos` is no position.
const HINTS: &[(Meaning, &[&str])] = &[
    (Meaning::Normal, &["normal", "norm", "nrm"]),
    (Meaning::Colour, &["color", "colour", "col", "tint"]),
    (Meaning::TextureCoordinate, &["texcoord", "tex", "uv", "st"]),
    (Meaning::Position, &["position", "pos", "vertex", "vert", "xyz"]),
];

/// A short hint must be a whole word of the name, as in `inUV` or `a_pos2`. A long one may be anywhere.
pub fn meaning(name: &str) -> Option<Meaning> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for letter in name.chars() {
        if letter.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = letter.is_lowercase();
        spaced.push(letter.to_ascii_lowercase());
    }
    let (whole, words) = (name.to_ascii_lowercase(), spaced.split(|letter: char| !letter.is_alphabetic()));
    let has = |hint: &&str| words.clone().any(|word| word == *hint) || hint.len() > 4 && whole.contains(hint);
    HINTS.iter().find(|(_, hints)| hints.iter().any(has)).map(|&(meaning, _)| meaning)
}

pub struct Attribute<'a> {
    pub name: &'a str,
    pub columns: Vec<Column>,
}

impl<'a> Attribute<'a> {
    pub fn new(member: &'a Member) -> Self {
        let alone = Type::Struct { name: String::new(), members: vec![member.clone()] };
        Attribute { name: &member.name, columns: columns(&alone, "").unwrap_or_default() }
    }
}

/// Empty at a restart, and where the records end too soon.
pub fn record(mesh: &Mesh, row: usize) -> &[u8] {
    let stride = mesh.stride as usize;
    mesh.indices[row].and_then(|_| mesh.records.get(row * stride..(row + 1) * stride)).unwrap_or_default()
}

/// Which attribute is taken as the position.
pub fn position(mesh: &Mesh) -> Option<usize> {
    if mesh.clip_position.is_some() || mesh.stage != MeshStage::Input {
        return mesh.clip_position.filter(|&index| index < mesh.attributes.len());
    }
    let doubt = |(index, member): (usize, &Member)| {
        let Attribute { name, columns } = Attribute::new(member);
        let (meaning, is_integer) = (meaning(name), columns.first()?.is_integer());
        let named = meaning == Some(Meaning::Position);
        let is_candidate = (2..=4).contains(&columns.len()) && (named || meaning.is_none());
        // What is the same for every vertex belongs to the instance.
        let cells = |row| columns.iter().map(move |column| column.number(record(mesh, row)).map(f64::to_bits));
        let mut rows = (0..mesh.indices.len()).filter(|&row| mesh.indices[row].is_some());
        let is_constant = || rows.next().is_none_or(|first| rows.all(|row| cells(row).eq(cells(first))));
        is_candidate.then(is_constant).map(|is_constant| (is_constant, !named, is_integer, index))
    };
    mesh.attributes.iter().enumerate().filter_map(doubt).min().map(|(.., index)| index)
}

/// One for each row. It is in clip space after any stage. For inputs, w is 1. Rows without data are NaN.
pub fn positions(mesh: &Mesh) -> Option<Vec<[f32; 4]>> {
    let mut columns = Attribute::new(&mesh.attributes[position(mesh)?]).columns;
    columns.truncate(if mesh.clip_position.is_some() { 4 } else { 3 });
    let read = |row| {
        let mut position = [0.0, 0.0, 0.0, 1.0];
        for (value, column) in position.iter_mut().zip(&columns) {
            *value = column.number(record(mesh, row)).map_or(f32::NAN, |number| number as f32);
        }
        position
    };
    Some((0..mesh.indices.len()).map(read).collect())
}

/// One for each row, from the attribute that is named like them, or else the first pair of floats.
pub fn texture_coordinates(mesh: &Mesh) -> Option<Vec<[f64; 2]>> {
    let (position, all) = (position(mesh), mesh.attributes.iter().map(Attribute::new).enumerate());
    let doubt = |(index, attribute): &(usize, Attribute)| {
        let (meaning, columns) = (meaning(attribute.name), &attribute.columns);
        let is_named = meaning == Some(Meaning::TextureCoordinate);
        let fits = if is_named { columns.len() >= 2 } else { columns.len() == 2 && meaning.is_none() };
        (fits && Some(*index) != position && !columns[0].is_integer()).then_some(!is_named)
    };
    let (_, (_, chosen)) = all.filter_map(|one| Some((doubt(&one)?, one))).min_by_key(|(doubt, _)| *doubt)?;
    let read = |row| [0, 1].map(|axis| chosen.columns[axis].number(record(mesh, row)).unwrap_or(f64::NAN));
    Some((0..mesh.indices.len()).map(read).collect())
}
