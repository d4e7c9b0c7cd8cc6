//! Pipelines and shader objects, read from the calls that made them.

use super::{Fixed, Frame, Numbers};
use crate::{Result, bad_request};
use framelens_query::{ResourceId, ShaderId, Stage};
use framelens_schema::{Arena, Malformed};
use framelens_spirv::Reflection;
use framelens_vulkan_api::{HandleKind, Id, Raw, Typed, chain, slice, text, vk};
use framelens_vulkan_measure::STAGES;
use framelens_vulkan_state::DescriptorSet;
use rustc_hash::FxHashMap;
use std::cell::{LazyCell, OnceCell, RefCell};
use std::rc::Rc;

const MAX_LIBRARY_NESTING: u32 = 8;

type Specialized = Vec<Rc<Shader>>;
type EntryPoint = (String, Stage);

/// Code with the entry point and the constants that a pipeline chose.
pub struct Shader {
    pub id: ShaderId,
    pub stage: Stage,
    pub code: Rc<[u32]>,
    pub entry_point: String,
    pub specialization: Vec<(u32, Vec<u8>)>,
    reflection: OnceCell<Result<Reflection, String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    Object(Id),
    /// The set layouts and push constant ranges of a shader object.
    OfShader(Id),
}

/// A pipeline with its libraries, or one shader object.
pub struct Program {
    pub shaders: Vec<Rc<Shader>>,
    pub layout: Layout,
    pub fixed: Fixed,
    pub numbers: Numbers,
    pub dynamic: Vec<vk::DynamicState>,
}

#[derive(Default)]
pub struct Cache {
    programs: RefCell<FxHashMap<Id, Rc<Program>>>,
    /// So that the pipelines that share a shader share its reflection and our changed copies of it.
    shaders: RefCell<FxHashMap<(Id, Stage), Specialized>>,
    /// By pipeline layout and set.
    empty_sets: RefCell<FxHashMap<(Id, u32), DescriptorSet>>,
}

impl Shader {
    pub fn new(
        id: ShaderId,
        stage: Stage,
        code: Rc<[u32]>,
        entry_point: String,
        specialization: Vec<(u32, Vec<u8>)>,
    ) -> Self {
        Shader { id, stage, code, entry_point, specialization, reflection: OnceCell::new() }
    }

    pub fn empty_fragment() -> Self {
        let (id, code) =
            (ShaderId { object: ResourceId(0), stage: None }, framelens_spirv::empty_fragment_shader().into());
        Shader::new(id, Stage::Fragment, code, "main".into(), Vec::new())
    }

    pub fn with_code(&self, code: Vec<u32>, entry_point: String) -> Self {
        Shader::new(self.id, self.stage, code.into(), entry_point, self.specialization.clone())
    }

    pub fn name_in(&self, arena: &Arena) -> *const std::ffi::c_char {
        arena.alloc_slice_copy(&[self.entry_point.as_bytes(), &[0]].concat()).as_ptr().cast()
    }

    pub fn flag(&self) -> vk::ShaderStageFlags {
        STAGES[self.stage as usize].0
    }

    pub fn entry(&self) -> framelens_spirv::Entry<'_> {
        framelens_spirv::Entry {
            code: &self.code,
            name: &self.entry_point,
            model: STAGES[self.stage as usize].2,
            specialization: &self.specialization,
        }
    }

    pub fn try_reflect(&self) -> Result<&Reflection, &String> {
        self.reflection.get_or_init(|| framelens_spirv::reflect(self.entry())).as_ref()
    }

    /// Whether its reflection says so, or there is none.
    pub fn may(&self, test: impl FnOnce(&Reflection) -> bool) -> bool {
        self.try_reflect().map_or(true, test)
    }

    /// Whether it may write to a buffer or an image.
    pub fn may_store(&self) -> bool {
        self.may(|known| known.writes_addresses || known.bindings.iter().any(|one| one.written))
    }
}

unsafe fn words(code: *const u8, bytes: usize) -> Rc<[u32]> {
    slice(code, bytes as u32).as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

impl Frame {
    pub fn program(&self, id: Id) -> Result<Rc<Program>> {
        if let Some(program) = self.programs.programs.borrow().get(&id) {
            return Ok(Rc::clone(program));
        }
        let (shaders, fixed, numbers, dynamic) = Default::default();
        let mut program = Program { shaders, layout: Layout::OfShader(id), fixed, numbers, dynamic };
        // SAFETY: it decodes the calls that it reads.
        unsafe { self.read_program(id, &mut program, 0)? };
        program.shaders.sort_by_key(|shader| shader.stage);
        if program.shaders.iter().any(|shader| shader.stage == Stage::Mesh) {
            // It has no vertex input, and leaves what commands have set.
            use vk::DynamicState as Dynamic;
            program.dynamic.extend([
                Dynamic::VERTEX_INPUT_EXT,
                Dynamic::PRIMITIVE_TOPOLOGY,
                Dynamic::PRIMITIVE_RESTART_ENABLE,
                Dynamic::PATCH_CONTROL_POINTS_EXT,
            ]);
        }
        let program = Rc::new(program);
        self.programs.programs.borrow_mut().insert(id, Rc::clone(&program));
        Ok(program)
    }

    unsafe fn read_program(&self, id: Id, program: &mut Program, depth: u32) -> Result {
        let arena = Arena::new();
        let (mut call, index) = self.creation(id, &arena)?;
        let not_one = || Malformed(format!("{id} is not a pipeline or a shader"));
        let (layout, stages) = match call.typed() {
            Typed::CreateGraphicsPipelines(a) if depth < MAX_LIBRARY_NESTING => {
                let info = slice(a.create_infos, a.create_info_count).get(index).ok_or_else(not_one)?;
                let linked = chain::find::<vk::PipelineLibraryCreateInfoKHR>(info.next);
                for library in linked.iter().flat_map(|linked| slice(linked.libraries, linked.library_count)).take(4) {
                    self.read_program(library.raw(), program, depth + 1)?;
                }
                program.fixed.read(&mut program.numbers, info);
                program.dynamic.extend(
                    info.dynamic_state
                        .as_ref()
                        .iter()
                        .flat_map(|own| slice(own.dynamic_states, own.dynamic_state_count)),
                );
                (info.layout, slice(info.stages, info.stage_count))
            }
            Typed::CreateComputePipelines(a) => {
                let info = slice(a.create_infos, a.create_info_count).get(index).ok_or_else(not_one)?;
                (info.layout, std::slice::from_ref(&info.stage))
            }
            Typed::CreateShadersEXT(a) => {
                let info = slice(a.create_infos, a.create_info_count).get(index).ok_or_else(not_one)?;
                let (stage, name, specialization_info) = (info.stage, info.name, info.specialization_info);
                let stage =
                    vk::PipelineShaderStageCreateInfo { stage, name, specialization_info, ..Default::default() };
                program.shaders.extend(self.shader(id, false, &stage, || Ok(words(info.code.cast(), info.code_size)))?);
                return Ok(());
            }
            _ => return Err(not_one().into()),
        };
        if layout.raw() != 0 {
            program.layout = Layout::Object(layout.raw());
        }
        for stage in stages {
            program.shaders.extend(
                match chain::find::<vk::ShaderModuleCreateInfo>(stage.next).filter(|_| stage.module.raw() == 0) {
                    Some(inline) => self.shader(id, true, stage, || Ok(words(inline.code.cast(), inline.code_size)))?,
                    None => self.shader(stage.module.raw(), false, stage, || self.module_code(stage.module.raw()))?,
                },
            );
        }
        Ok(())
    }

    fn module_code(&self, id: Id) -> Result<Rc<[u32]>> {
        let arena = Arena::new();
        match self.creation(id, &arena)?.0.typed() {
            Typed::CreateShaderModule(a) => {
                // SAFETY: the call has just been decoded.
                Ok(unsafe { words((*a.create_info).code.cast(), (*a.create_info).code_size) })
            }
            _ => Err(Malformed(format!("{id} is not a shader module")).into()),
        }
    }

    unsafe fn shader(
        &self,
        object: Id,
        is_inline: bool,
        info: &vk::PipelineShaderStageCreateInfo,
        code: impl FnOnce() -> Result<Rc<[u32]>>,
    ) -> Result<Option<Rc<Shader>>> {
        let Some(&(_, stage, _)) = STAGES.iter().find(|known| known.0 == info.stage) else { return Ok(None) };
        let entry_point = text(info.name);
        let constants = info.specialization_info.as_ref().copied().unwrap_or_default();
        let value = |entry: &vk::SpecializationMapEntry| {
            let rest = slice(constants.data.cast::<u8>(), constants.data_size as u32).get(entry.offset as usize..)?;
            Some((entry.constant_id, rest.get(..entry.size)?.to_vec()))
        };
        let specialization: Vec<_> =
            slice(constants.map_entries, constants.map_entry_count).iter().filter_map(value).collect();
        let mut shaders = self.programs.shaders.borrow_mut();
        let known = shaders.entry((object, stage)).or_default();
        if let Some(same) = known
            .iter()
            .find(|one| (one.stage, &one.entry_point, &one.specialization) == (stage, &entry_point, &specialization))
        {
            return Ok(Some(Rc::clone(same)));
        }
        let code = known.first().map_or_else(code, |other| Ok(Rc::clone(&other.code)))?;
        let has_other_stages =
            framelens_spirv::entry_points(&code).iter().any(|(_, model)| *model != STAGES[stage as usize].2);
        let id = ShaderId { object: ResourceId(object), stage: (is_inline || has_other_stages).then_some(stage) };
        known.push(Rc::new(Shader::new(id, stage, code, entry_point, specialization)));
        Ok(known.last().cloned())
    }

    /// The code that an id stands for, with its entry points.
    pub fn shader_code(&self, id: ShaderId) -> Result<(Rc<[u32]>, Vec<EntryPoint>)> {
        let object = id.object.0;
        let code = match self.state.creation(object) {
            Some((HandleKind::ShaderModule, _)) => self.module_code(object)?,
            Some((HandleKind::ShaderEXT | HandleKind::Pipeline, _)) => {
                let program = self.program(object)?;
                let stages = LazyCell::new(|| {
                    program.shaders.iter().map(|one| one.id.to_string()).collect::<Vec<_>>().join(", ")
                });
                let shader = program
                    .shaders
                    .iter()
                    .find(|one| id.stage.map_or(program.shaders.len() == 1, |stage| stage == one.stage));
                let shader = shader.ok_or_else(|| {
                    bad_request(format!("there is no shader {id}: those of {object} are {}", *stages))
                })?;
                return Ok((Rc::clone(&shader.code), vec![(shader.entry_point.clone(), shader.stage)]));
            }
            Some(_) => return Err(self.is_not(object, "a shader")),
            None => return Err(bad_request(format!("there is no shader {id} in frame {}", self.number))),
        };
        let stage = |(name, model)| Some((name, STAGES.iter().find(|known| known.2 == model)?.1));
        let entry_points = framelens_spirv::entry_points(&code).into_iter().filter_map(stage).collect();
        Ok((code, entry_points))
    }

    /// A set of a pipeline layout, with nothing in it.
    pub unsafe fn empty_set(&self, layout: Id, set: u32) -> Result<DescriptorSet> {
        if let Some(known) = self.programs.empty_sets.borrow().get(&(layout, set)) {
            return Ok(known.clone());
        }
        let arena = Arena::new();
        if let Typed::CreatePipelineLayout(a) = self.creation(layout, &arena)?.0.typed()
            && let Some(own) = slice((*a.create_info).set_layouts, (*a.create_info).set_layout_count).get(set as usize)
            && let Typed::CreateDescriptorSetLayout(a) = self.creation(own.raw(), &arena)?.0.typed()
        {
            let empty = DescriptorSet::new(&*a.create_info);
            self.programs.empty_sets.borrow_mut().insert((layout, set), empty.clone());
            return Ok(empty);
        }
        Err(Malformed(format!("pipeline layout {layout} has no set {set}")).into())
    }
}
