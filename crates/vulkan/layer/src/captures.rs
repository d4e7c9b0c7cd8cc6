//! Carries out the schedule: takes keyframes and ends captures, between the program's calls on its queues.

use crate::device::{self, Device};
use crate::pictures::{self, PATIENCE};
use crate::recorder::Recorder;
use crate::session::Session;
use framelens_recorder::{Due, Moment, warn};
use framelens_schema::Malformed;
use framelens_vulkan_api::{Call, HandleKind, Id, Raw, args, check, vk};
use framelens_vulkan_driver::keyframe::{self, World};
use framelens_vulkan_driver::{Gpu, PageSums};
use framelens_vulkan_state::{Markers, Submit};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

struct Objects<'a> {
    recorder: &'a Recorder,
    devices: &'a [Arc<Device>],
}

impl World for Objects<'_> {
    fn gpu(&self, device: Id) -> Option<&Gpu> {
        self.devices.iter().find(|one| one.id() == device).map(|one| &one.gpu)
    }

    fn handle(&self, id: Id) -> u64 {
        self.recorder.handles.get::<vk::Buffer>(id).raw()
    }

    unsafe fn host_bytes(&self, memory: Id) -> Option<&[u8]> {
        self.recorder.mapped.host_bytes(memory)
    }

    fn page_sums(&self, memory: Id) -> Option<&PageSums> {
        self.recorder.mapped.page_sums(memory)
    }
}

fn due(recorder: &mut Recorder, before_work: bool) -> Option<Due> {
    let moment = Moment {
        is_blocked: recorder.state.progress.is_blocked(),
        before_work,
        allocated_bytes: recorder.mapped.allocated_bytes(),
    };
    recorder.schedule.due(&recorder.stream, moment)
}

/// Gives the markers that the call carries.
pub unsafe fn before_event(device: &Device, call: &mut Call) -> Markers {
    let session = device.session();
    let markers = session.record(|recorder| {
        let submit = Submit::of(call);
        let ids = submit
            .iter()
            .flat_map(Submit::command_buffers)
            .map(|handle| device.owner().id(HandleKind::CommandBuffer, vk::CommandBuffer::of(handle)));
        Ok(ids
            .filter_map(|id| recorder.state.recordings.get(&id))
            .fold(Markers::of(call), |all, one| all.or(one.markers)))
    });
    let markers = markers.unwrap_or_default();
    step(session, true);
    if markers.begin_capture {
        session.begin_capture();
    }
    markers
}

pub unsafe fn after_event(session: &Session, markers: Markers) {
    if markers.end_capture {
        session.end_capture();
    } else if markers.end_frame {
        end_frame(session);
    }
    step(session, false);
}

/// Ends the frame outside any submit, unless it has only just begun.
pub unsafe fn end_frame(session: &Session) {
    device::all(session).iter().for_each(|device| pictures::take_last(device, |_, _| true));
    session.record(|recorder| {
        if recorder.schedule.has_work {
            recorder.end_frame();
        }
        Ok(())
    });
}

pub fn lose_device(device: &Device) {
    if !device.is_lost.swap(true, Ordering::Relaxed) {
        device.session().record(|recorder| {
            recorder.stream.status().save.store(framelens_file::spool::SAVE_WITH_TAIL, Ordering::Release);
            Ok(())
        });
    }
}

/// Does whatever is due.
pub unsafe fn step(session: &Session, before_work: bool) {
    while session.record(|recorder| Ok(due(recorder, before_work))).flatten().is_some()
        && act(session, before_work, |_| true)
    {}
}

pub unsafe fn close_if_due(session: &Session) {
    if session.record(|recorder| Ok(due(recorder, true))).flatten() == Some(Due::Close) {
        act(session, true, |due| due == Due::Close);
    }
}

unsafe fn act(session: &Session, before_work: bool, allowed: impl Fn(Due) -> bool) -> bool {
    let (began, devices) = (Instant::now(), device::all(session));
    let Some(_queues) = devices.iter().map(|device| device.queues.try_write_for(PATIENCE)).collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    devices.iter().for_each(|device| device.pictures.wait_for_all());
    let acted = session.record(|recorder| {
        // Another thread may have acted, or made or destroyed a device, while we waited.
        let is_current =
            recorder.state.devices().count() == devices.len() && devices.iter().all(|device| device.id() != 0);
        let Some(due) = due(recorder, before_work).filter(|&due| is_current && allowed(due)) else { return Ok(false) };
        let idle = let_gpu_finish(recorder, &devices)?;
        let keyframe = (due != Due::Close && idle).then(|| take_keyframe(recorder, &devices)).flatten();
        if due == Due::Open {
            recorder.state.last_target = None;
        }
        recorder.schedule.done(due, keyframe, began, &mut recorder.stream);
        Ok(due == Due::Close)
    });
    acted == Some(true)
}

/// False if a device is lost.
unsafe fn let_gpu_finish(recorder: &mut Recorder, devices: &[Arc<Device>]) -> Result<bool, Malformed> {
    for device in devices {
        if check(device.gpu.vk.device_wait_idle(device.gpu.device)).is_err() {
            return Ok(false);
        }
        recorder.added_call(device.owner(), &Call::of(&mut args::DeviceWaitIdle { device: device.gpu.device }))?;
    }
    Ok(true)
}

unsafe fn take_keyframe(
    recorder: &mut Recorder,
    devices: &[Arc<Device>],
) -> Option<Vec<(framelens_file::Head, Vec<u8>)>> {
    recorder.mapped.settle_all(&recorder.state, &mut recorder.stream);
    let frame = recorder.stream.frames() + 1;
    let taken = keyframe::take(&recorder.state, &Objects { recorder, devices }, frame);
    let keyframe =
        taken.inspect_err(|cause| warn(&format!("no keyframe could be taken at frame {frame}: {cause}"))).ok()?;
    keyframe.lacks.iter().for_each(|what| recorder.stream.unrecorded(what));
    Some(keyframe.records)
}
