//! Which shaders may write to buffers and images. Work that uses none cannot have changed a storage buffer.

use crate::State;
use framelens_spirv::writes_resources;
use framelens_vulkan_api::{Call, Raw, Typed, chain, slice, vk};

unsafe fn code_writes(code: *const u8, bytes: usize) -> bool {
    writes_resources(slice(code, bytes as u32))
}

impl State {
    pub(crate) unsafe fn note_writers(&mut self, call: &mut Call) {
        let writes: Vec<bool> = match call.typed() {
            Typed::CreateShaderModule(a) => vec![code_writes((*a.create_info).code.cast(), (*a.create_info).code_size)],
            Typed::CreateShadersEXT(a) => slice(a.create_infos, a.create_info_count)
                .iter()
                .map(|info| code_writes(info.code.cast(), info.code_size))
                .collect(),
            Typed::CreateComputePipelines(a) => {
                slice(a.create_infos, a.create_info_count).iter().map(|info| self.stage_writes(&info.stage)).collect()
            }
            Typed::CreateGraphicsPipelines(a) => {
                slice(a.create_infos, a.create_info_count).iter().map(|info| self.pipeline_writes(info)).collect()
            }
            _ => return,
        };
        self.writers.extend(
            call.created.iter().zip(writes).filter(|(made, writes)| *writes && made.id != 0).map(|(made, _)| made.id),
        );
    }

    unsafe fn stage_writes(&self, stage: &vk::PipelineShaderStageCreateInfo) -> bool {
        self.writers.contains(&stage.module.raw())
            || chain::find::<vk::ShaderModuleCreateInfo>(stage.next)
                .is_some_and(|info| code_writes(info.code.cast(), info.code_size))
    }

    unsafe fn pipeline_writes(&self, info: &vk::GraphicsPipelineCreateInfo) -> bool {
        let linked = chain::find::<vk::PipelineLibraryCreateInfoKHR>(info.next);
        let libraries = linked.map_or(&[][..], |linked| slice(linked.libraries, linked.library_count));
        slice(info.stages, info.stage_count).iter().any(|stage| self.stage_writes(stage))
            || libraries.iter().any(|library| self.writers.contains(&library.raw()))
    }
}
