use crate::{floats, word};
use base64::Engine as _;
use framelens_inspect::Mesh;
use framelens_inspect::tables::{mesh, positions, primitives};
use framelens_layout::{Type, parse};
use framelens_query::Topology::{self, *};
use framelens_query::{MeshFormat, MeshStage, Rows};
use serde_json::{Value, json};

fn input(topology: Topology, layout: &str, values: &[f32]) -> Mesh {
    let ty = parse(layout).expect("a layout");
    let stride = ty.size() as u32;
    let Type::Struct { members: attributes, .. } = ty else { panic!("{layout} has no members") };
    let (stage, indices) =
        (MeshStage::Input, (0..values.len() as u32 * 4 / stride).map(|row| Some(row + 10)).collect());
    let (stages, records) = (vec![stage], floats(values));
    Mesh {
        stage,
        stages,
        instances: 1,
        topology,
        patch_points: 0,
        indices,
        attributes,
        clip_position: None,
        stride,
        records,
    }
}

fn file(from: &Mesh, format: MeshFormat) -> Vec<u8> {
    mesh(from, 0, Rows::default(), format, false).expect("a mesh with positions").1
}

/// The indices and the attributes, after checking that both kinds of file hold the same.
fn gltf(from: &Mesh) -> Value {
    let (text, binary) = (file(from, MeshFormat::Gltf), file(from, MeshFormat::Glb));
    let mut document: Value = serde_json::from_slice(&text).expect("JSON");
    let uri = document["buffers"][0].as_object_mut().and_then(|buffer| buffer.remove("uri")).expect("a URI");
    let encoded = uri.as_str().and_then(|uri| uri.strip_prefix("data:application/octet-stream;base64,"));
    let bytes = base64::engine::general_purpose::STANDARD.decode(encoded.expect("a data URI")).expect("base 64");
    let (json, rest) = binary[20..].split_at(word(&binary, 12));
    assert_eq!((&binary[..4], word(&binary, 8), json.len() % 4), (&b"glTF"[..], binary.len(), 0));
    assert_eq!((serde_json::from_slice(json).ok(), &rest[8..]), (Some(document.clone()), &bytes[..]));
    let number = |value: &Value| value.as_u64().expect("a number") as usize;
    let read = |index: &Value| -> Value {
        let accessor = &document["accessors"][number(index)];
        let view = &document["bufferViews"][number(&accessor["bufferView"])];
        let words = (number(&view["byteOffset"])..).step_by(4).take(number(&view["byteLength"]) / 4);
        let words = words.map(|at| word(&bytes, at) as u32);
        if accessor["componentType"] == 5126 { words.map(f32::from_bits).collect() } else { words.collect() }
    };
    let primitive = &document["meshes"][0]["primitives"][0];
    let attributes = primitive["attributes"].as_object().expect("attributes");
    let position = &document["accessors"][number(&attributes["POSITION"])];
    let more = [("indices", read(&primitive["indices"])), ("bounds", json!([position["min"], position["max"]]))];
    attributes.iter().map(|(name, index)| (&name[..], read(index))).chain(more).collect()
}

#[test]
fn topologies_assemble_as_the_specification_says() {
    let assemble = |topology, patch_points, count, restart: usize| {
        let mut from = Mesh { patch_points, ..input(topology, "float a;", &vec![0.0; count]) };
        from.indices.iter_mut().skip(restart).take(1).for_each(|index| *index = None);
        let (corners, rows) = primitives(&from);
        let digits = |rows: &[u32]| rows.iter().map(|row| format!("{row:x}")).collect::<String>();
        rows.chunks(corners as usize).map(digits).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(assemble(Points, 0, 3, 1), "0 2");
    assert_eq!(assemble(Lines, 0, 7, 3), "01 45");
    assert_eq!(assemble(LineStrip, 0, 6, 3), "01 12 45");
    assert_eq!(assemble(Triangles, 0, 8, 99), "012 345");
    assert_eq!(assemble(TriangleStrip, 0, 10, 5), "012 132 234 678 798");
    assert_eq!(assemble(TriangleFan, 0, 8, 4), "120 230 675");
    assert_eq!(assemble(LineLoop, 0, 6, 3), "01 12 20 45 54");
    assert_eq!(assemble(Quads, 0, 9, 99), "012 023 456 467");
    assert_eq!(assemble(QuadStrip, 0, 7, 99), "013 032 235 254");
    assert_eq!(assemble(Polygon, 0, 5, 99), "120 230 340");
    assert_eq!(assemble(LinesWithAdjacency, 0, 9, 99), "12 56");
    assert_eq!(assemble(LineStripWithAdjacency, 0, 5, 99), "12 23");
    assert_eq!(assemble(TrianglesWithAdjacency, 0, 13, 99), "024 68a");
    assert_eq!(assemble(TriangleStripWithAdjacency, 0, 11, 99), "024 264 468");
    assert_eq!([3, 4, 16].map(|points| assemble(Patches, points, 4, 99)), ["012", "012 023", "0 1 2 3"]);
}

#[test]
fn the_position_of_inputs_is_guessed() {
    let guess = |layout| {
        let values: Vec<f32> = (0..60u8).map(|value| if value % 10 < 2 { 1.0 } else { value.into() }).collect();
        mesh(&input(Points, layout, &values), 0, Rows::default(), MeshFormat::Table, false).unwrap().0.position
    };
    assert_eq!(guess("vec3 vertexNormal; vec2 texPos; vec3 other; vec2 inPos;").unwrap(), "inPos");
    assert_eq!(guess("vec2 instance_position; vec4 a_color; vec4 location2;").unwrap(), "location2");
    assert_eq!(guess("float a; vec2 inUV;"), None);
    assert_eq!(positions(&input(Points, "vec2 p;", &[3.0, 4.0])), Some(vec![[3.0, 4.0, 0.0, 1.0]]));
}

#[test]
fn a_restart_is_a_row_of_nulls() {
    let mut strip = input(LineStrip, "vec2 p;", &[9.0, 9.0, 9.0, 9.0, 0.1, 2.0, 3.0, 4.0]);
    strip.indices[1] = None;
    strip.attributes[0].name = "=p".into();
    let (answer, _) = mesh(&strip, 0, Rows { first: 1, count: Some(2) }, MeshFormat::Table, false).unwrap();
    assert_eq!((json!(answer.table.rows), answer.primitives), (json!([[null, null, null], [12, 0.1, 2.0]]), 1));
    assert_eq!(file(&strip, MeshFormat::Csv), b"index,'=p.x,'=p.y\n10,9.0,9.0\n,,\n12,0.1,2.0\n13,3.0,4.0\n");
    let corners = [floats(&[0.1, 2.0, 0.0, 1.0]), vec![2, 0, 0, 0], floats(&[3.0, 4.0, 0.0, 1.0]), vec![3, 0, 0, 0]];
    assert_eq!(file(&strip, MeshFormat::Corners), corners.concat());
}

#[test]
fn gltf_names_attributes_only_where_they_keep_its_rules() {
    let layout = "vec2 pos; vec3 normal; vec3 colour; vec3 colour2; vec2 uv; float w;";
    let values = [1.0, 2.0, 0.0, 0.0, 5.0, 1.0, 0.5, 0.0, 7.0, 0.0, 0.0, 0.25, 3.0, f32::NAN];
    let expected = json!({
        "POSITION": [1.0, 2.0, 0.0], "NORMAL": [0.0, 0.0, 1.0], "COLOR_0": [1.0, 0.5, 0.0], "_COLOUR2": [7.0, 0.0, 0.0],
        "TEXCOORD_0": [0.25, 3.0], "_W": [0.0], "indices": [0], "bounds": [[1.0, 2.0, 0.0], [1.0, 2.0, 0.0]],
    });
    assert_eq!(gltf(&input(Points, layout, &values)), expected);
}

#[test]
fn gltf_divides_clip_space_and_leaves_out_what_has_no_place() {
    let values = [[1.0, 1.0, 1.0, 0.0], [2.0, 4.0, 1.0, 2.0], [4.0, -4.0, 1.0, 4.0], [1.0, 1.0, 1.0, -1.0]];
    let mut strip = Mesh { stage: MeshStage::Vertex, ..input(LineStrip, "vec4 p;", values.as_flattened()) };
    assert!(mesh(&strip, 0, Rows::default(), MeshFormat::Glb, false).unwrap_err().message.contains("no position"));
    strip.clip_position = Some(0);
    let expected = json!({
        "POSITION": [1.0, -2.0, 0.5, 1.0, 1.0, 0.25], "indices": [0, 1], "bounds": [[1.0, -2.0, 0.25], [1.0, 1.0, 0.5]],
    });
    assert_eq!(gltf(&strip), expected);
}
