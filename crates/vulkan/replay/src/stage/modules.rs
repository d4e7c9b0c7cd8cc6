//! The program's shaders, changed for drawing again on a canvas.

use super::Stage;
use crate::frame::Shader;
use crate::{Result, unsupported};
use framelens_layout::Member;
use framelens_query::word;
use framelens_vulkan_api::{Dispatch, HandleKind, vk};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The least that a driver with transform feedback allows a vertex.
const MAX_FEEDBACK_STRIDE: u32 = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Change {
    None,
    Paint,
    Probe { primitive: bool },
    Feedback,
}

/// A changed shader, with what its change says about it.
pub struct Module {
    pub(super) handle: vk::ShaderModule,
    pub shader: Rc<Shader>,
    /// Of the output that was added.
    pub location: u32,
    pub outputs: Vec<framelens_spirv::Output>,
    pub stride: u32,
    pub members: Vec<Member>,
    pub position: Option<usize>,
}

#[derive(Default)]
pub struct Modules {
    made: FxHashMap<(*const Shader, Change), Rc<Module>>,
    empty_fragment: std::cell::OnceCell<Rc<Shader>>,
}

impl Stage {
    pub unsafe fn module(&mut self, shader: &Rc<Shader>, change: Change) -> Result<Rc<Module>> {
        if let Some(known) = self.modules.made.get(&(Rc::as_ptr(shader), change)) {
            return Ok(Rc::clone(known));
        }
        let (handle, location, outputs, stride, members, position) = Default::default();
        let mut module = Module { handle, shader: Rc::clone(shader), location, outputs, stride, members, position };
        let code = match change {
            Change::None => framelens_spirv::without_side_effects(shader.entry()),
            Change::Paint => framelens_spirv::paint(shader.entry()).map(|painted| {
                module.location = painted.location;
                painted.code
            }),
            Change::Probe { primitive } => framelens_spirv::probe(shader.entry(), primitive).map(|probed| {
                (module.location, module.outputs) = (probed.location, probed.outputs);
                probed.code
            }),
            Change::Feedback => framelens_spirv::feedback(shader.entry(), MAX_FEEDBACK_STRIDE).map(|captured| {
                (module.stride, module.members, module.position) =
                    (captured.stride, captured.members, captured.position);
                captured.code
            }),
        };
        let code = code.map_err(|cause| {
            unsupported(format!("{} shader {} cannot be instrumented: {cause}", word(&shader.stage), shader.id))
        })?;
        let info = vk::ShaderModuleCreateInfo {
            code_size: size_of_val(code.as_slice()),
            code: code.as_ptr(),
            ..Default::default()
        };
        module.handle = self.make_lasting(HandleKind::ShaderModule, Dispatch::create_shader_module, &info)?;
        Ok(Rc::clone(self.modules.made.entry((Rc::as_ptr(shader), change)).or_insert(Rc::new(module))))
    }

    /// Changes a fragment shader, or else one that does nothing.
    pub unsafe fn fragment_module(&mut self, shader: Option<&Rc<Shader>>, change: Change) -> Result<Rc<Module>> {
        let shader = Rc::clone(
            shader.unwrap_or_else(|| self.modules.empty_fragment.get_or_init(|| Rc::new(Shader::empty_fragment()))),
        );
        self.module(&shader, change)
    }
}
