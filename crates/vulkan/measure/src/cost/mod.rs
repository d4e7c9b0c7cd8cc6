//! What one invocation of a shader costs, by the word of a compiler or else by an estimate.

mod child;
mod executables;
mod mali;
mod process;
mod radv;

pub use child::serve_costs;
pub use process::COST_COMMAND;

use crate::unsupported;
use framelens_query::{Cost, CostSource, Failure, Listing, ShaderId, Stage, Statistic};
use framelens_spirv::{Entry, Model};
use framelens_vulkan_api::vk;
use process::Compiler;
use serde::{Deserialize, Serialize};

pub const STAGES: [(vk::ShaderStageFlags, Stage, Model); 8] = [
    (vk::ShaderStageFlags::VERTEX, Stage::Vertex, Model::Vertex),
    (vk::ShaderStageFlags::TESSELLATION_CONTROL, Stage::TessellationControl, Model::TessellationControl),
    (vk::ShaderStageFlags::TESSELLATION_EVALUATION, Stage::TessellationEvaluation, Model::TessellationEvaluation),
    (vk::ShaderStageFlags::GEOMETRY, Stage::Geometry, Model::Geometry),
    (vk::ShaderStageFlags::TASK_EXT, Stage::Task, Model::Task),
    (vk::ShaderStageFlags::MESH_EXT, Stage::Mesh, Model::Mesh),
    (vk::ShaderStageFlags::FRAGMENT, Stage::Fragment, Model::Fragment),
    (vk::ShaderStageFlags::COMPUTE, Stage::Compute, Model::Compute),
];

/// The stages of one pipeline, in order.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    pub shaders: Vec<Code>,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    pub id: ShaderId,
    pub stage: Stage,
    pub words: Vec<u32>,
    pub entry_point: String,
    /// Constant ids and their bytes.
    pub specialization: Vec<(u32, Vec<u8>)>,
}

impl Code {
    fn flag(&self) -> vk::ShaderStageFlags {
        STAGES[self.stage as usize].0
    }

    fn entry(&self) -> Entry<'_> {
        let model = STAGES[self.stage as usize].2;
        Entry { code: &self.words, name: &self.entry_point, model, specialization: &self.specialization }
    }
}

/// What a compiler says of one shader.
#[derive(Clone)]
struct Compiled {
    value: f64,
    unit: &'static str,
    statistics: Vec<Statistic>,
    /// A title and the instructions.
    text: Option<(String, String)>,
}

/// By program, then by shader. An error says why that shader has no figure.
type Answers = Vec<Vec<Result<Compiled, String>>>;

/// For each program, one listing for each of its shaders. One that the source cannot compile gets the estimate, and
/// its title says why. `driver_tells` is whether the device has VK_KHR_pipeline_executable_properties.
pub fn listings(
    programs: &[Program],
    source: &CostSource,
    device_name: &str,
    assembly: &dyn Fn(&Code) -> String,
    driver_tells: bool,
) -> Result<Vec<Vec<Listing>>, Failure> {
    let estimates = || {
        let of = |program: &Program| program.shaders.iter().map(|code| estimate(code, None, assembly)).collect();
        Ok(programs.iter().map(of).collect())
    };
    let (compiler, answers) = match source {
        CostSource::Best => {
            return listings(programs, &CostSource::Driver, device_name, assembly, driver_tells)
                .or_else(|_| estimates());
        }
        CostSource::Estimate => return estimates(),
        CostSource::Driver if !driver_tells => {
            return Err(unsupported(format!(
                "{device_name} does not tell what shaders cost, as it lacks VK_KHR_pipeline_executable_properties: \
                 use RADV's compiler (install mesa-vulkan-drivers), Arm's malioc, or the estimate"
            )));
        }
        CostSource::Driver => ("the driver", Compiler::of_device(device_name).compile(programs)?),
        CostSource::Radv { family } => ("RADV", radv::compile(programs, family.trim())?),
        CostSource::Mali { core } => ("malioc", mali::compile(programs, core.trim())?),
    };
    if let Some(Err(reason)) = answers.iter().flatten().next()
        && answers.iter().flatten().all(Result::is_err)
    {
        return Err(unsupported(format!("{compiler} gave no figure: {reason}")));
    }
    let listing = |(code, answer): (&Code, Result<Compiled, String>)| match answer {
        Err(reason) => estimate(code, Some(format!("{compiler} gave no figure: {reason}")), assembly),
        Ok(Compiled { value, unit, statistics, text }) => {
            let (title, text) =
                text.unwrap_or_else(|| (format!("SPIR-V ({compiler} does not show its instructions)"), assembly(code)));
            let cost = Cost { source: source.clone(), estimate: false, value, unit: unit.into(), statistics };
            Listing { id: code.id, stage: code.stage, cost, title, text }
        }
    };
    let paired = programs.iter().zip(answers);
    Ok(paired.map(|(program, answers)| program.shaders.iter().zip(answers).map(listing).collect()).collect())
}

fn estimate(code: &Code, remark: Option<String>, assembly: &dyn Fn(&Code) -> String) -> Listing {
    let (value, parts, remark) = match framelens_spirv::estimate(code.entry()) {
        Ok(estimate) => (estimate.total, estimate.parts, remark),
        Err(reason) => (0.0, Vec::new(), Some(format!("it cannot be counted: {reason}"))),
    };
    let cost = Cost::estimated(value, parts);
    let title = remark.map_or("SPIR-V".into(), |remark| format!("SPIR-V ({remark})"));
    Listing { id: code.id, stage: code.stage, cost, title, text: assembly(code) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_stage_is_its_index_in_the_table() {
        assert!(super::STAGES.iter().enumerate().all(|(index, (_, stage, _))| *stage as usize == index));
    }
}
