//! Each command buffer's own log. Vulkan lets one thread at a time use a command buffer, so this takes no lock
//! until the recording ends, and once the log has grown to size it allocates nothing.

use crate::device::{self, Device};
use crate::ids::{Findings, Reading};
use crate::rules::Rules;
use framelens_file::Head;
use framelens_recorder::{HandleMap, thread_number};
use framelens_schema::{Arena, First, Malformed, Source, wire};
use framelens_vulkan_api::{Arguments, Call, Command, HandleKind, Id, Raw, Returned, schema, slice, vk};
use framelens_vulkan_state::Skimmed;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The short way needs spare room in a log, and never makes any.
const SPARE_BYTES: usize = 512;

/// Aligned so that two threads' logs never share a cache line.
#[repr(align(128))]
struct CommandBuffer {
    device: Arc<Device>,
    id: Id,
    is_secondary: bool,
    log: Vec<u8>,
    skimmed: Skimmed,
    findings: Findings,
    arena: Arena,
    faulted: bool,
}

static ALL: HandleMap = HandleMap::new();

#[inline(always)]
unsafe fn find<'a>(handle: u64) -> Option<&'a mut CommandBuffer> {
    (ALL.get(handle)? as *mut CommandBuffer).as_mut()
}

pub unsafe fn adopt(device: &Arc<Device>, info: &vk::CommandBufferAllocateInfo, handles: *const vk::CommandBuffer) {
    for &handle in slice(handles, info.command_buffer_count) {
        let commands = CommandBuffer {
            device: Arc::clone(device),
            id: device.owner().id(HandleKind::CommandBuffer, handle),
            is_secondary: info.level == vk::CommandBufferLevel::SECONDARY,
            log: Vec::new(),
            skimmed: Skimmed::default(),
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

/// Logs a command, and passes it on.
#[inline(always)]
pub unsafe fn record<A: Arguments>(number: u16, arguments: &A) -> A::Output {
    // This way calls nothing but the driver, and has nothing that could panic, short of running out of memory.
    if A::IS_FLAT
        && let Some(commands) = ALL.try_get(std::ptr::from_ref(arguments).cast::<u64>().read())
        && let CommandBuffer { device, log, skimmed, .. } = &mut *(commands as *mut CommandBuffer)
        && let (function, start) = (device.flat_functions[usize::from(number)].load(Relaxed), log.len())
        && !function.is_null()
        && arguments.write_flat(log, number, |kind, handle| device.ids.try_get(kind, handle)).is_some()
    {
        skimmed.note(A::COMMAND, start);
        return arguments.pass_to(function);
    }
    record_slowly(number, *arguments)
}

/// Taking a copy lets the way above keep the arguments in registers.
#[inline(never)]
unsafe fn record_slowly<A: Arguments>(number: u16, arguments: A) -> A::Output {
    let function = record_any(number, (&raw const arguments).cast());
    if function.is_null() { Returned::from_number(0) } else { arguments.pass_to(function) }
}

/// Gives the next layer's function for the command.
#[inline(never)]
unsafe fn record_any(number: u16, arguments: *const u8) -> *const c_void {
    let handle = arguments.cast::<u64>().read();
    let Some(commands) = find(handle) else {
        return device::ALL.of(handle).map_or(std::ptr::null(), |device| device.gpu.vk.function(number));
    };
    commands.faulted |= catch_unwind(AssertUnwindSafe(|| commands.append(number, arguments))).is_err();
    let function = commands.device.gpu.vk.function(number);
    let (described, ready) =
        (&commands.device.session().described, &commands.device.flat_functions[usize::from(number)]);
    if ready.load(Relaxed).is_null() && schema().command(number.into()).is_some_and(|layout| described.contains(layout))
    {
        ready.store(function.cast_mut(), Relaxed);
    }
    function
}

/// Logs `vkBeginCommandBuffer` or `vkEndCommandBuffer`. The end puts the log into the stream.
pub unsafe fn begin_or_end(call: &Call) {
    let Some(commands) = find(call.receiver()) else { return };
    if call.command == Command::BeginCommandBuffer {
        commands.log.clear();
        commands.skimmed = Skimmed::default();
    }
    record_any(call.number, call.arguments);
    if call.command == Command::EndCommandBuffer {
        let CommandBuffer { device, id, log, skimmed, findings, faulted, .. } = commands;
        device.session().record(|recorder| {
            if *faulted {
                return Err(Malformed("an internal error in recording a command".into()));
            }
            recorder.report(device.owner(), findings);
            recorder.stream.append(&Head::Commands { thread: thread_number(), owner: *id }, log);
            recorder.arena.reset();
            // The recording takes the log, and the next one reuses the memory of the last.
            let last = recorder.state.recordings.remove(id).and_then(Arc::into_inner).map(|last| last.log);
            let own = std::mem::replace(log, last.unwrap_or_else(|| Vec::with_capacity(log.capacity())));
            recorder.state.end_skimmed(*id, own, skimmed, &recorder.arena)
        });
    }
}

impl CommandBuffer {
    #[inline(never)]
    unsafe fn append(&mut self, number: u16, arguments: *const u8) {
        let schema = schema();
        let layout = schema.command(number.into()).expect("entry points have the schema's numbers");
        self.arena.reset();
        self.log.reserve(SPARE_BYTES);
        self.skimmed.note_number(number.into(), self.log.len());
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
