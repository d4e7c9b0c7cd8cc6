//! Each command buffer's own log. Vulkan lets one thread at a time use a command buffer, so this takes no lock
//! until the recording ends, and once the log has grown to size it allocates nothing.

use crate::device::{self, Device};
use crate::ids::{Findings, Reading};
use crate::rules::Rules;
use framelens_file::Head;
use framelens_recorder::{Described, HandleMap, thread_number};
use framelens_schema::{Arena, First, Flat, Layout, Malformed, Source, wire};
use framelens_vulkan_api::{Arguments, Call, Command, HandleKind, Id, Raw, schema, slice, vk};
use framelens_vulkan_state::Skimmed;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock};

/// Aligned so that two threads' logs never share a cache line.
#[repr(align(128))]
struct CommandBuffer {
    device: Arc<Device>,
    layouts: &'static [&'static Layout],
    described: &'static Described,
    id: Id,
    is_secondary: bool,
    log: Vec<u8>,
    findings: Findings,
    arena: Arena,
    faulted: bool,
}

/// By command number.
static LAYOUTS: LazyLock<Vec<&'static Layout>> =
    LazyLock::new(|| (0..).map_while(|number| schema().command(number)).collect());

static ALL: LazyLock<HandleMap> = LazyLock::new(HandleMap::default);

#[inline(always)]
unsafe fn find<'a>(handle: u64) -> Option<&'a mut CommandBuffer> {
    (ALL.get(handle)? as *mut CommandBuffer).as_mut()
}

pub unsafe fn adopt(device: &Arc<Device>, info: &vk::CommandBufferAllocateInfo, handles: *const vk::CommandBuffer) {
    for &handle in slice(handles, info.command_buffer_count) {
        let commands = CommandBuffer {
            device: Arc::clone(device),
            layouts: &LAYOUTS,
            described: &device.session().described,
            id: device.owner().id(HandleKind::CommandBuffer, handle),
            is_secondary: info.level == vk::CommandBufferLevel::SECONDARY,
            log: Vec::new(),
            findings: Findings::default(),
            arena: Arena::new(),
            faulted: false,
        };
        ALL.insert(handle.raw(), Box::into_raw(Box::new(commands)) as u64);
    }
}

pub unsafe fn forget(handle: u64) {
    drop(ALL.remove(handle).map(|commands| Box::from_raw(commands as *mut CommandBuffer)));
}

/// Logs a command, and gives the next layer's function for it.
#[inline(always)]
pub unsafe fn record<A: Arguments>(number: u16, arguments: &A) -> *const c_void {
    let start = std::ptr::from_ref(arguments).cast::<u8>();
    if A::IS_FLAT
        && let Some(commands) = find(start.cast::<u64>().read())
        && commands.described.contains(commands.layouts[usize::from(number)])
    {
        // This way has nothing that could panic, short of running out of memory.
        let ids = &commands.device.ids;
        Flat::append(&mut commands.log, number, |kind, handle| ids.get(kind, handle), |out| arguments.write_flat(out));
        return commands.device.gpu.vk.function(number);
    }
    // A copy lets the way above keep the arguments in registers.
    let copy = *arguments;
    record_any(number, (&raw const copy).cast())
}

#[inline(never)]
unsafe fn record_any(number: u16, arguments: *const u8) -> *const c_void {
    let handle = arguments.cast::<u64>().read();
    let Some(commands) = find(handle) else {
        return device::ALL.of(handle).map_or(std::ptr::null(), |device| device.gpu.vk.function(number));
    };
    commands.faulted |= catch_unwind(AssertUnwindSafe(|| commands.append(number, arguments))).is_err();
    commands.device.gpu.vk.function(number)
}

/// Logs `vkBeginCommandBuffer` or `vkEndCommandBuffer`. The end puts the log into the stream.
pub unsafe fn begin_or_end(call: &Call) {
    let Some(commands) = find(call.receiver()) else { return };
    if call.command == Command::BeginCommandBuffer {
        commands.log.clear();
    }
    record_any(call.number, call.arguments);
    if call.command == Command::EndCommandBuffer {
        let CommandBuffer { device, id, log, findings, faulted, .. } = commands;
        // Other threads end their recordings at the same time, so this stays outside the lock.
        let skimmed = Skimmed::of(log);
        device.session().record(|recorder| {
            if *faulted {
                return Err(Malformed("an internal error in recording a command".into()));
            }
            recorder.report(device.owner(), findings);
            recorder.stream.append(&Head::Commands { thread: thread_number(), owner: *id }, log);
            recorder.arena.reset();
            recorder.state.end_skimmed(*id, skimmed?, &recorder.arena)
        });
    }
}

impl CommandBuffer {
    #[inline(never)]
    unsafe fn append(&mut self, number: u16, arguments: *const u8) {
        let schema = schema();
        let layout = schema.command(number.into()).expect("entry points have the schema's numbers");
        self.arena.reset();
        let rules =
            Rules { owner: self.device.owner(), state: None, in_secondary: self.is_secondary, arena: &self.arena };
        let mut reading = Reading { rules, findings: &mut self.findings, handles: None };
        reading.chained(layout);
        wire::put_prefixed(&mut self.log, |log| {
            wire::put(log, number.into());
            framelens_schema::encode(schema, layout, arguments, First::Omitted, &mut reading, log);
        });
    }
}
