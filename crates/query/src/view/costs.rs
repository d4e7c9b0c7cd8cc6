//! What shaders cost.

use super::Stage;
use crate::ShaderId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The compiler that says what one invocation costs.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[serde(tag = "source", rename_all = "snake_case")]
pub enum CostSource {
    /// The driver if it tells, or else the estimate.
    #[default]
    Best,
    Driver,
    /// RADV's compiler for an AMD chip, such as `navi21`, which need not be present.
    Radv {
        family: String,
    },
    /// Arm's offline compiler for a core, such as `Mali-G78`.
    Mali {
        core: String,
    },
    /// A count of the operations in the code.
    Estimate,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct ShaderCost {
    pub id: ShaderId,
    pub name: String,
    pub stage: Stage,
    /// How many events use it.
    pub events: u64,
    /// For a fragment shader its fragments, for a vertex shader its vertices, and so on.
    pub invocations: Option<u64>,
    /// The summed time of those events.
    pub gpu_ns: f64,
    pub cost: Cost,
    /// The invocations times the cost of one.
    pub total: Option<f64>,
}

/// Of one invocation.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Cost {
    /// Never `best`.
    #[serde(flatten)]
    pub source: CostSource,
    /// No compiler for a GPU gave the figure.
    pub estimate: bool,
    pub value: f64,
    /// As in `instructions` or `cycles`.
    pub unit: String,
    pub statistics: Vec<Statistic>,
}

impl Cost {
    /// From our own count of a shader's operations, in all and by kind.
    pub fn estimated(total: f64, parts: Vec<(&str, f64)>) -> Self {
        let statistic = |(name, value): (&str, f64)| Statistic {
            name: name.into(),
            value,
            description: "Part of the estimate".into(),
        };
        Cost {
            source: CostSource::Estimate,
            estimate: true,
            value: total,
            unit: "operations".into(),
            statistics: parts.into_iter().map(statistic).collect(),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Statistic {
    pub name: String,
    pub value: f64,
    pub description: String,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Listing {
    pub id: ShaderId,
    pub stage: Stage,
    pub cost: Cost,
    /// What the text is, as in `Assembly` or `SPIR-V`.
    pub title: String,
    /// Every instruction, also those that do nothing.
    pub text: String,
}
