//! A mesh as a table, or as a file.

use super::attributes::{position, positions, record};
use super::gltf::Model;
use super::page::{Cells, Page};
use super::topology::primitives;
use crate::{Mesh, Result};
use framelens_layout::{Type, columns};
use framelens_query::{FailureKind, MeshFormat, MeshStage, MeshTable, Rows};
use serde_json::Value;
use std::iter::once;

/// `rows` limits a table or CSV. The other formats hold the whole mesh. `y_is_up` says that the draw shows
/// clip space that way up.
pub fn mesh(mesh: &Mesh, instance: u32, rows: Rows, format: MeshFormat, y_is_up: bool) -> Result<(MeshTable, Vec<u8>)> {
    let vertex = Type::Struct { name: String::new(), members: mesh.attributes.clone() };
    let columns = columns(&vertex, "").map_err(|_| FailureKind::Unsupported.because("a vertex has too many values"))?;
    let names = once("index".into()).chain(columns.iter().map(|column| column.name.clone())).collect();
    let cells = match format {
        MeshFormat::Table => Cells::InAnswer,
        MeshFormat::Csv => Cells::AsCsv,
        _ => Cells::Unwanted,
    };
    let (table, csv) = Page::new(names, mesh.indices.len() as u64, rows, cells)?.fill(|row| {
        let record = record(mesh, row as usize);
        once(Value::from(mesh.indices[row as usize])).chain(columns.iter().map(move |column| column.cell(record)))
    });
    let (corners, corner_rows) = primitives(mesh);
    let positions = || {
        positions(mesh).ok_or_else(|| {
            FailureKind::BadRequest.because(match mesh.stage {
                MeshStage::Input => "no input of this draw looks like a position; try the mesh after the vertex stage",
                _ => "this stage writes no position; try a later one",
            })
        })
    };
    let file = match format {
        MeshFormat::Table | MeshFormat::Csv => csv,
        MeshFormat::Gltf => Model::new(mesh, positions()?, corners, &corner_rows, y_is_up)?.into_gltf(),
        MeshFormat::Glb => Model::new(mesh, positions()?, corners, &corner_rows, y_is_up)?.into_glb(),
        MeshFormat::Corners => {
            let positions = positions()?;
            let words = |&row: &u32| positions[row as usize].map(f32::to_bits).into_iter().chain([row]);
            corner_rows.iter().flat_map(words).flat_map(u32::to_le_bytes).collect()
        }
    };
    let answer = MeshTable {
        stage: mesh.stage,
        stages: mesh.stages.clone(),
        instance,
        instances: mesh.instances,
        topology: mesh.topology,
        corners,
        primitives: corner_rows.len() as u64 / u64::from(corners),
        position: position(mesh).map(|index| mesh.attributes[index].name.clone()),
        table,
    };
    Ok((answer, file))
}
