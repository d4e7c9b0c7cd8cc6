//! Random calls and logs that are valid on the wire and mean nothing.

use crate::generator::Generator;
use framelens_schema::{Arena, First, KeepIds, Layout, wire};
use framelens_vulkan_api::{Call, Command, Level, schema};
use framelens_vulkan_state::State;

/// Without these, the state refuses nearly everything.
const OPENING: &str = "vkCreateInstance vkEnumeratePhysicalDevices vkCreateDevice vkGetDeviceQueue vkCreateCommandPool
    vkAllocateCommandBuffers vkCreateBuffer vkBindBufferMemory vkCreateImage vkCreateImageView vkCreateRenderPass
    vkCreateFramebuffer vkCreateSemaphore";
const FREQUENT: &str = "vkQueueSubmit vkQueueSubmit2 vkWaitForFences vkWaitSemaphores vkSignalSemaphore vkQueueWaitIdle
    vkCreateImage vkCreateSemaphore vkCreateSwapchainKHR vkGetSwapchainImagesKHR vkTransitionImageLayout";
const FREQUENT_RECORDED: &str = "vkCmdExecuteCommands vkCmdPipelineBarrier vkCmdPipelineBarrier2 vkCmdBeginRenderPass
    vkCmdBeginRendering vkCmdCopyBuffer vkCmdCopyImageToBuffer vkCmdCopyQueryPoolResults";
/// The structures that the state looks for in chains.
const LINKS: &str = "VkSemaphoreTypeCreateInfo VkTimelineSemaphoreSubmitInfo VkRenderPassAttachmentBeginInfo
    VkAttachmentDescriptionStencilLayout VkBufferUsageFlags2CreateInfo VkShaderModuleCreateInfo
    VkPipelineLibraryCreateInfoKHR VkFrameBoundaryEXT VkSwapchainPresentFenceInfoKHR";

/// How far a story got, which shows that it was not just refused.
#[derive(Default, Debug)]
pub struct Reach {
    pub recordings: usize,
    pub finished_writes: usize,
    pub ended_objects: usize,
}

fn layouts(names: &str) -> Vec<&'static Layout> {
    names.split_whitespace().map(|name| schema().named(name).expect("it is built in")).collect()
}

fn number(command: &Layout) -> u16 {
    command.definition.command.expect("it is a command")
}

/// Gives a state the story that `tape` chooses.
pub fn tell(tape: &[u8]) -> Reach {
    let commands = schema().layouts().iter().filter(|layout| layout.definition.command.is_some());
    let (recorded, others): (Vec<_>, Vec<_>) = commands
        .partition(|one| Command::from_number(number(one).into()).is_some_and(|one| one.level() == Level::Recorded));
    let (recorded, others) = ([recorded, layouts(FREQUENT_RECORDED)], [others, layouts(FREQUENT)]);
    let links = layouts(LINKS);
    let mut story =
        Story { generator: Generator { tape, links: &links }, state: State::default(), reach: Reach::default() };
    for command in layouts(OPENING) {
        (0..3).for_each(|_| story.call(command, Some(0)));
    }
    while !story.generator.tape.is_empty() {
        if story.generator.below(4) == 0 {
            story.record(&recorded);
        } else {
            let command = story.choose(&others);
            let result = [Some(0), Some(0), Some(0), None, Some(2), Some(-4)][story.generator.below(6)];
            story.call(command, result);
        }
    }
    story.state.end_all();
    story.reach
}

struct Story<'a> {
    generator: Generator<'a>,
    state: State,
    reach: Reach,
}

impl Story<'_> {
    fn choose(&mut self, lists: &[Vec<&'static Layout>; 2]) -> &'static Layout {
        let list = &lists[self.generator.below(2)];
        list[self.generator.below(list.len())]
    }

    fn call(&mut self, command: &'static Layout, result: Option<i64>) {
        let (bytes, arena) = (self.generator.call(command, 0), Arena::new());
        let mut call =
            Call::decode(number(command), &bytes, First::Included, &mut KeepIds, &arena).expect("it is valid");
        // SAFETY: the call has just been decoded.
        let outcome = unsafe { self.state.apply(&mut call, result) }.unwrap_or_default();
        self.reach.finished_writes += outcome.finished.iter().map(|work| work.writes.len()).sum::<usize>();
        self.reach.ended_objects += outcome.ended.len();
    }

    fn record(&mut self, commands: &[Vec<&'static Layout>; 2]) {
        let mut log = Vec::new();
        for _ in 0..self.generator.below(6) {
            let command = self.choose(commands);
            wire::put_prefixed(&mut log, |log| {
                wire::put(log, number(command).into());
                log.extend(self.generator.call(command, 1));
            });
        }
        if !log.is_empty() && self.generator.below(8) == 7 {
            let place = self.generator.below(log.len());
            log[place] = self.generator.below(256) as u8;
        }
        let owner = crate::generator::id_of("VkCommandBuffer", self.generator.below(2));
        self.reach.recordings += usize::from(self.state.end_recording(owner, &log, &Arena::new()).is_ok());
    }
}
