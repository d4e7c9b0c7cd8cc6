//! Which queries have results.

use crate::State;
use framelens_schema::Malformed;
use framelens_vulkan_api::{Id, Raw, args, vk};

const MAX_QUERIES: u32 = 1 << 22;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Slot {
    Empty,
    Issued,
    /// It had a result at a keyframe. Vulkan cannot set one, so in a replay it has some other result.
    Restored,
}

#[derive(Debug)]
pub struct QueryPool {
    pub kind: vk::QueryType,
    /// How many one result has.
    pub numbers: u32,
    pub slots: Vec<Slot>,
}

impl QueryPool {
    pub(crate) fn new(info: &vk::QueryPoolCreateInfo) -> Result<Self, Malformed> {
        if info.query_count > MAX_QUERIES {
            return Err(Malformed(format!("a query pool has more than {MAX_QUERIES} queries")));
        }
        let numbers = match info.query_type {
            vk::QueryType::PIPELINE_STATISTICS => info.pipeline_statistics.bits().count_ones(),
            vk::QueryType::TRANSFORM_FEEDBACK_STREAM_EXT => 2,
            _ => 1,
        };
        Ok(QueryPool { numbers, kind: info.query_type, slots: vec![Slot::Empty; info.query_count as usize] })
    }
}

impl State {
    /// What a copy of query results writes for each query.
    pub fn result_bytes(&self, copy: &args::CmdCopyQueryPoolResults) -> u64 {
        let numbers = self.query_pools.get(&copy.query_pool.raw()).map_or(1, |pool| pool.numbers);
        let available = copy.flags.contains(vk::QueryResultFlags::WITH_AVAILABILITY);
        (u64::from(numbers) + u64::from(available)) * if copy.flags.contains(vk::QueryResultFlags::_64) { 8 } else { 4 }
    }

    pub fn set_queries(&mut self, pool: Id, first: u32, count: u32, to: Slot) {
        let slots = self
            .query_pools
            .get_mut(&pool)
            .into_iter()
            .flat_map(|pool| pool.slots.iter_mut().skip(first as usize).take(count as usize));
        slots.for_each(|slot| *slot = to);
    }
}
