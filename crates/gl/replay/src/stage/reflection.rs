//! What a linked program declares, as this driver has it.

use super::glsl_types::{Declared, Leaf, block_type, declared};
use super::programs::STAGES;
use framelens_gl_api::gl;
use framelens_gl_driver::Driver;
use framelens_gl_state::{Linked, ShaderCode};
use framelens_layout::Type;
use framelens_query::Stage;
use rustc_hash::FxHashMap;
use std::ffi::{CStr, CString};
use std::rc::Rc;
use std::sync::Arc;

const NAME_BYTES: usize = 4096;

/// By the address of a link, which the entry keeps in use.
pub type Reflections = FxHashMap<*const Linked, (Arc<Linked>, Rc<Reflection>)>;

#[derive(Default)]
pub struct Reflection {
    /// Those outside blocks.
    pub uniforms: Vec<Uniform>,
    pub blocks: Vec<Block>,
    pub inputs: Vec<Input>,
    pub reads_draw_id: bool,
    pub picks_viewport: bool,
    /// It reads matrices, lights or other state of the fixed functions.
    pub reads_fixed_state: bool,
}

pub struct Uniform {
    /// Without an array's `[0]`.
    pub name: String,
    pub declared: Declared,
    pub is_array: bool,
    /// One for each element.
    pub locations: Vec<i32>,
    pub stages: Vec<Stage>,
}

pub struct Block {
    pub name: String,
    /// As in `GL_UNIFORM_BLOCK`, or `GL_ATOMIC_COUNTER_BUFFER`.
    pub list: u32,
    pub index: u32,
    pub ty: Rc<Type>,
    pub writes: bool,
    pub stages: Vec<Stage>,
}

/// One location of the vertex shader's, or a built-in input.
pub struct Input {
    pub name: String,
    pub location: Option<u32>,
    pub ty: Type,
}

/// One of a program's lists of resources.
#[derive(Clone, Copy)]
struct List<'a>(&'a Driver, u32, u32);

pub unsafe fn property(driver: &Driver, program: u32, list: u32, index: u32, property: u32) -> i32 {
    Driver::ask(|out| driver.GetProgramResourceiv(program, list, index, 1, &property, 1, std::ptr::null_mut(), out))
}

impl List<'_> {
    unsafe fn indices(self) -> std::ops::Range<u32> {
        0..Driver::ask(|out| self.0.GetProgramInterfaceiv(self.1, self.2, gl::ACTIVE_RESOURCES, out)).max(0) as u32
    }

    unsafe fn ask(self, index: u32, wanted: u32) -> i32 {
        property(self.0, self.1, self.2, index, wanted)
    }

    /// SPIR-V need not name things.
    unsafe fn name(self, index: u32, unnamed: &str) -> String {
        let mut bytes = [0u8; NAME_BYTES];
        self.0.GetProgramResourceName(
            self.1,
            self.2,
            index,
            NAME_BYTES as i32,
            std::ptr::null_mut(),
            bytes.as_mut_ptr().cast(),
        );
        let name = CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy();
        if name.is_empty() || name.starts_with('[') { format!("{unnamed}{index}{name}") } else { name.into() }
    }

    unsafe fn stages(self, index: u32) -> Vec<Stage> {
        STAGES.iter().filter(|stage| self.ask(index, stage.referenced_by) != 0).map(|stage| stage.stage).collect()
    }

    unsafe fn leaf(self, index: u32) -> Option<Leaf> {
        let (ask, mut path) = (|wanted| self.ask(index, wanted).max(0) as u32, self.name(index, "member"));
        let mut ty = match declared(ask(gl::TYPE))? {
            Declared::Value(Type::Matrix { scalar, columns, rows, .. }) => Type::Matrix {
                scalar,
                columns,
                rows,
                stride: ask(gl::MATRIX_STRIDE),
                row_major: ask(gl::IS_ROW_MAJOR) != 0,
            },
            Declared::Value(ty) => ty,
            _ => Type::Scalar(framelens_layout::Scalar::Uint { bits: 32 }),
        };
        if path.ends_with("[0]") || ask(gl::ARRAY_SIZE) != 1 {
            path.truncate(path.strip_suffix("[0]").map_or(path.len(), str::len));
            let count = Some(ask(gl::ARRAY_SIZE)).filter(|&count| count > 0);
            ty = Type::Array { element: Box::new(ty), count, stride: ask(gl::ARRAY_STRIDE) };
        }
        let tops = [gl::TOP_LEVEL_ARRAY_SIZE, gl::TOP_LEVEL_ARRAY_STRIDE];
        let [top_count, top_stride] = if self.2 == gl::BUFFER_VARIABLE { tops.map(ask) } else { [0; 2] };
        Some(Leaf { path, offset: ask(gl::OFFSET), ty, top_count, top_stride })
    }

    unsafe fn uniform(self, index: u32) -> Option<Uniform> {
        let first = Some(self.ask(index, gl::LOCATION)).filter(|&location| location >= 0)?;
        let (whole, count) = (self.name(index, "uniform"), self.ask(index, gl::ARRAY_SIZE));
        let name = whole.strip_suffix("[0]").unwrap_or(&whole);
        let location = |element| {
            let found = CString::new(format!("{name}[{element}]"))
                .map_or(-1, |name| self.0.GetUniformLocation(self.1, name.as_ptr()));
            if found < 0 { first + element } else { found }
        };
        Some(Uniform {
            name: name.into(),
            declared: declared(self.ask(index, gl::TYPE) as u32)?,
            is_array: count > 1 || name != whole,
            locations: [first].into_iter().chain((1..count).map(location)).collect(),
            stages: self.stages(index),
        })
    }

    unsafe fn block(self, index: u32, sources: &[&str]) -> Block {
        let List(driver, program, list) = self;
        let mut members = vec![0; self.ask(index, gl::NUM_ACTIVE_VARIABLES).max(0) as usize];
        let (room, none) = (members.len() as i32, std::ptr::null_mut());
        driver.GetProgramResourceiv(program, list, index, 1, &gl::ACTIVE_VARIABLES, room, none, members.as_mut_ptr());
        let variables =
            List(driver, program, if list == gl::SHADER_STORAGE_BLOCK { gl::BUFFER_VARIABLE } else { gl::UNIFORM });
        let leaves: Vec<_> = members.into_iter().filter_map(|member| variables.leaf(member as u32)).collect();
        let name = if list == gl::ATOMIC_COUNTER_BUFFER { "Counters".into() } else { self.name(index, "Block") };
        let bare = name.split('[').next().unwrap_or_default();
        let (ty, writes) =
            (block_type(bare, &leaves).into(), list != gl::UNIFORM_BLOCK && !is_read_only(bare, sources));
        let mut stages = self.stages(index);
        // Mesa 22 can say that no stage refers to storage which one writes.
        if stages.is_empty() && list == gl::SHADER_STORAGE_BLOCK {
            stages = STAGES.iter().map(|names| names.stage).collect();
        }
        Block { name, list, index, ty, writes, stages }
    }

    unsafe fn inputs(self, index: u32) -> Vec<Input> {
        let (whole, first) = (self.name(index, "input"), u32::try_from(self.ask(index, gl::LOCATION)).ok());
        let (ty, columns) = match declared(self.ask(index, gl::TYPE) as u32) {
            Some(Declared::Value(Type::Matrix { scalar, columns, rows, .. })) => (Type::Vector(scalar, rows), columns),
            Some(Declared::Value(ty)) => (ty, 1),
            _ => return Vec::new(),
        };
        let (name, count) = (
            whole.strip_suffix("[0]").unwrap_or(&whole),
            columns * self.ask(index, gl::ARRAY_SIZE).clamp(1, 64) as u32,
        );
        let input = |place| Input {
            name: if count > 1 { format!("{name}_{place}") } else { name.into() },
            location: first.filter(|_| !name.starts_with("gl_")).map(|first| first + place),
            ty: ty.clone(),
        };
        (0..count).map(input).collect()
    }
}

/// No query tells, so it is looked for in each declaration of the block.
fn is_read_only(block: &str, sources: &[&str]) -> bool {
    let words = |text: &'_ str| {
        text.split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_').map(String::from).collect::<Vec<_>>()
    };
    let heads =
        sources.iter().flat_map(|source| source.split([';', '{', '}'])).filter(|head| head.contains(block)).map(words);
    let declarations: Vec<_> = heads
        .filter(|words| words.iter().any(|word| word == "buffer") && words.iter().any(|word| word == block))
        .collect();
    !declarations.is_empty() && declarations.iter().all(|words| words.iter().any(|word| word == "readonly"))
}

/// It needs OpenGL 4.3, ES 3.1 or ARB_program_interface_query.
pub unsafe fn reflect(driver: &Driver, program: u32, linked: &Linked) -> Reflection {
    let sources = linked.stages.iter().filter_map(|stage| match &stage.code {
        ShaderCode::Glsl(text) => Some(&**text),
        ShaderCode::Binary { .. } => None,
    });
    let sources: Vec<&str> = sources.collect();
    let may_have =
        |word| sources.len() < linked.stages.len().max(1) || sources.iter().any(|source| source.contains(word));
    let [uniforms, inputs] = [gl::UNIFORM, gl::PROGRAM_INPUT].map(|list| List(driver, program, list));
    let lists = [gl::UNIFORM_BLOCK, gl::SHADER_STORAGE_BLOCK, gl::ATOMIC_COUNTER_BUFFER]
        .map(|list| List(driver, program, list));
    let of_vertices = inputs.indices().filter(|&index| inputs.ask(index, gl::REFERENCED_BY_VERTEX_SHADER) != 0);
    Reflection {
        uniforms: uniforms.indices().filter_map(|index| uniforms.uniform(index)).collect(),
        blocks: lists.iter().flat_map(|list| list.indices().map(|index| list.block(index, &sources))).collect(),
        inputs: of_vertices.flat_map(|index| inputs.inputs(index)).collect(),
        reads_draw_id: may_have("gl_DrawID"),
        reads_fixed_state: may_have("ftransform")
            || uniforms.indices().any(|index| uniforms.name(index, "").starts_with("gl_")),
        picks_viewport: sources.iter().any(|source| source.contains("gl_ViewportIndex")),
    }
}
