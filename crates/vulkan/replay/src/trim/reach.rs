//! Finds what a range's frames can reach of its keyframe.
//!
//! Each keyframe record either makes an object or fills it, and names other objects. What the frames name is used.
//! A used object is made and filled, and whatever those records name is used in turn.

use super::source::{self, Item, Part};
use crate::Result;
use framelens_engine::Excerpt;
use framelens_file::Head;
use framelens_vulkan_api::{Command, Id, Level, schema, vk};
use framelens_vulkan_state::State;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// An object, and whether its contents are meant rather than its making.
type Node = (Id, bool);

#[derive(Default)]
pub struct Reach {
    reached: FxHashSet<Node>,
    /// For each allocation, the ranges that matter, in rising order and apart.
    ranges: FxHashMap<Id, Vec<Range<u64>>>,
}

#[derive(Default)]
struct Graph {
    about: Node,
    edges: FxHashMap<Node, Vec<Node>>,
    /// Command buffers that the frames record again, after which their earlier commands no longer count.
    recorded: FxHashSet<Id>,
    /// Each resource with its memory and its range there.
    placed: FxHashMap<Id, (Id, Range<u64>)>,
    read_back: Vec<(Id, Range<u64>)>,
}

const ROOT: Node = (0, false);

/// Calls that only ask about an object, or end it. They are kept if it is, and do not make it so.
pub fn is_passive(item: &Item) -> bool {
    use Command::*;
    let name =
        |command: Command| schema().command(command.numbers()[0].into()).map_or("", |layout| &layout.definition.name);
    matches!(item.head, Head::MemoryClear { .. })
        || item.command.is_some_and(|command| {
            let asks = name(command).starts_with("vkGet")
                && !matches!(
                    command,
                    GetFenceStatus
                        | GetSemaphoreCounterValue
                        | GetEventStatus
                        | GetQueryPoolResults
                        | GetBufferDeviceAddress
                );
            let ends = name(command).starts_with("vkDestroy")
                || matches!(command, FreeMemory | ResetCommandBuffer | ResetCommandPool | ResetDescriptorPool);
            item.mentions.created.is_empty() && (asks || ends || command.level() == Level::Instance)
        })
}

impl Graph {
    fn add(&mut self, item: &Item, state: &State) {
        match (item.part, item.head) {
            (_, &Head::About { object, contents }) => self.about = (object, contents),
            (Part::Keyframe, _) => {
                self.edges
                    .entry(self.about)
                    .or_default()
                    .extend(item.mentions.inputs.iter().flat_map(|&id| [(id, false), (id, true)]));
                for &id in &item.mentions.created {
                    self.edges.entry((id, false)).or_default().push(self.about);
                    self.edges.entry(self.about).or_default().push((id, false));
                }
            }
            _ if is_passive(item) => {}
            (_, head) => {
                let roots = self.edges.entry(ROOT).or_default();
                let only_frees =
                    matches!(item.command, Some(Command::FreeCommandBuffers | Command::FreeDescriptorSets));
                roots.extend(item.mentions.inputs.iter().chain(&item.mentions.created).map(|&id| (id, false)));
                roots.extend(
                    item.mentions
                        .inputs
                        .iter()
                        .filter(|id| !only_frees && !self.recorded.contains(id))
                        .map(|&id| (id, true)),
                );
                if let &Head::Commands { owner, .. } = head {
                    roots.push((owner, false));
                    self.recorded.insert(owner);
                } else if let Head::Readback { memory, spans, .. } = head {
                    self.read_back.extend(
                        spans.iter().map(|span| (*memory, span.offset..span.offset.saturating_add(span.bytes))),
                    );
                }
                if roots.len() > 1 << 20 {
                    roots.sort_unstable();
                    roots.dedup();
                }
            }
        }
        if matches!(
            item.command,
            Some(
                Command::BindBufferMemory
                    | Command::BindBufferMemory2
                    | Command::BindImageMemory
                    | Command::BindImageMemory2
            )
        ) {
            self.placed.extend(item.mentions.inputs.iter().filter_map(|&id| Some((id, place(id, state)?))));
        }
    }
}

/// Where a resource that the CPU can address lies. Only a driver knows where a linear image ends.
fn place(id: Id, state: &State) -> Option<(Id, Range<u64>)> {
    let linear = state
        .images
        .get(&id)
        .filter(|image| image.tiling == vk::ImageTiling::LINEAR)
        .map(|image| (image.binding, u64::MAX));
    let (binding, bytes) = state.buffers.get(&id).map(|buffer| (buffer.binding, buffer.size)).or(linear)?;
    binding.map(|binding| (binding.memory, binding.offset..binding.offset.saturating_add(bytes)))
}

fn merged(pieces: impl IntoIterator<Item = (Id, Range<u64>)>) -> FxHashMap<Id, Vec<Range<u64>>> {
    let mut pieces: Vec<_> = pieces.into_iter().collect();
    pieces.sort_unstable_by_key(|(_, range)| range.start);
    let mut ranges: FxHashMap<Id, Vec<Range<u64>>> = FxHashMap::default();
    for (memory, range) in pieces {
        let list = ranges.entry(memory).or_default();
        match list.last_mut().filter(|last| range.start <= last.end) {
            Some(last) => last.end = last.end.max(range.end),
            None => list.push(range),
        }
    }
    ranges
}

impl Reach {
    pub fn of(excerpt: &Excerpt) -> Result<Self> {
        let mut graph = Graph::default();
        source::each(excerpt, |item, state| {
            graph.add(&item, state);
            Ok(())
        })?;
        let mut reach = Reach { ranges: merged(graph.read_back.iter().cloned()), ..Reach::default() };
        let read =
            graph.placed.iter().filter(|(_, (memory, range))| reach.parts(*memory, range.clone()).next().is_some());
        let mut waiting: Vec<Node> = read.flat_map(|(&id, _)| [(id, false), (id, true)]).chain([ROOT]).collect();
        while let Some(node) = waiting.pop() {
            if reach.reached.insert(node) {
                waiting.extend(graph.edges.remove(&node).into_iter().flatten());
            }
        }
        let used = graph.placed.into_iter().filter(|(id, _)| reach.has((*id, false))).map(|(_, place)| place);
        reach.ranges = merged(used.chain(graph.read_back).collect::<Vec<_>>());
        Ok(reach)
    }

    pub fn has(&self, node: Node) -> bool {
        self.reached.contains(&node)
    }

    /// The parts of a range of memory that matter.
    pub fn parts(&self, memory: Id, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let list = self.ranges.get(&memory).map_or(&[][..], Vec::as_slice);
        let overlapping = list[list.partition_point(|one| one.end <= range.start)..]
            .iter()
            .take_while(move |one| one.start < range.end);
        overlapping.map(move |one| one.start.max(range.start)..one.end.min(range.end))
    }
}
