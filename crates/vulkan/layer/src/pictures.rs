//! The checksum and signature of each frame's picture. The GPU copies the picture, and a thread of ours hashes the copy.

use crate::device::{self, Device};
use crate::recorder::Recorder;
use crate::session::Session;
use framelens_file::{Head, Picture, checksum};
use framelens_vulkan_api::{Dispatch, Id, vk};
use framelens_vulkan_driver::{Answer, Gpu, Slice, Transfer};
use framelens_vulkan_state::Subresource;
use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::sync::{Arc, Once, mpsc};
use std::time::Duration;

/// The program is held back when this many copies of its frames are still to be hashed.
const MAX_IN_FLIGHT: usize = 8;
/// How long we let the program wait for our sake. The GPU may be waiting for the program.
pub const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Pool {
    spare: Vec<Transfer>,
    /// For each copy that has not been hashed yet, the work whose end shows that it has been made.
    in_flight: VecDeque<u64>,
    /// One for each swapchain image: a present is known to be done with its semaphore once the image comes back.
    semaphores: FxHashMap<(vk::SwapchainKHR, u32), vk::Semaphore>,
    hasher: Option<mpsc::Sender<Copy>>,
}

#[derive(Default)]
pub struct Pictures {
    pool: Mutex<Pool>,
    returned: Condvar,
}

/// A recorded copy of a picture, which the caller submits.
pub struct Copy {
    device: Arc<Device>,
    transfer: Transfer,
    slice: Slice,
    serial: u64,
    work: u64,
}

/// Notes a picture in the stream, and records the commands that copy it if checksums are wanted.
pub unsafe fn prepare(
    recorder: &mut Recorder,
    device: &Arc<Device>,
    target: Subresource,
    queue: Id,
    with_next_call: bool,
) -> Option<Copy> {
    let (gpu, family) = (&device.gpu, *recorder.state.families.get(&queue).filter(|_| recorder.stream.is_recording())?);
    let can_copy = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE | vk::QueueFlags::TRANSFER;
    gpu.physical.families.get(family as usize).filter(|family| family.queue_flags.intersects(can_copy))?;
    let slice =
        Slice::of(gpu, recorder.handles.get(target.image), recorder.state.images.get(&target.image)?, target).ok()?;
    recorder.pictures_taken += 1;
    let (serial, Subresource { image, level, layer }) = (recorder.pictures_taken, target);
    recorder.stream.append(&Head::Picture(Picture { serial, image, level, layer, with_next_call }), &[]);
    if !device.session().settings.checksums {
        return None;
    }
    let mut transfer = Transfer::take(gpu, &mut device.pictures.pool.lock().spare, family).ok()?;
    if transfer.record_image(gpu, &slice).is_err() {
        transfer.destroy(gpu);
        return None;
    }
    Some(Copy { device: Arc::clone(device), transfer, slice, serial, work: recorder.state.progress.latest() + 1 })
}

impl Copy {
    /// Says that the copy is part of the submit that was just recorded, and not behind it.
    pub fn inside_latest_work(self) -> Self {
        Copy { work: self.work - 1, ..self }
    }

    pub fn commands(&self) -> vk::CommandBuffer {
        self.transfer.commands
    }

    /// Hashes the copy once the queue has done what it was given so far.
    pub unsafe fn follow_submit(self, queue: vk::Queue) {
        let device = Arc::clone(&self.device);
        if device.gpu.submit(queue, &[], &[], &[], self.transfer.fence).is_err() {
            return;
        }
        let mut pool = device.pictures.pool.lock();
        if pool.hasher.is_none() {
            let (sender, copies) = mpsc::channel::<Copy>();
            // SAFETY: the device outlives its copies, which are sent only once they are submitted.
            let hash_all = move || copies.into_iter().for_each(|copy| unsafe { copy.hash() });
            pool.hasher = framelens_recorder::spawn("framelens-hash", hash_all).ok().map(|_| sender);
        }
        let work = self.work;
        let sent = pool.hasher.as_ref().is_some_and(|hasher| hasher.send(self).is_ok());
        pool.in_flight.extend(sent.then_some(work));
    }

    unsafe fn hash(self) {
        let Copy { device, transfer, slice, serial, .. } = self;
        if let Ok(Some(bytes)) = transfer.wait(&device.gpu, Duration::MAX) {
            let head = Head::Checksum { picture: serial, value: checksum(bytes) };
            let signature = slice.signature(bytes);
            device.session().record(|recorder| {
                recorder.stream.append(&head, &signature);
                Ok(())
            });
        }
        let mut pool = device.pictures.pool.lock();
        pool.spare.push(transfer);
        pool.in_flight.pop_front();
        device.pictures.returned.notify_all();
    }
}

impl Pictures {
    fn wait_until_at_most(&self, in_flight: usize) -> parking_lot::MutexGuard<'_, Pool> {
        let mut pool = self.pool.lock();
        self.returned.wait_while_for(&mut pool, |pool| pool.in_flight.len() > in_flight, PATIENCE);
        pool
    }

    /// Once the program has seen a frame finish it may end abruptly, so that frame's checksum is recorded first.
    pub fn wait_for_finished(&self, oldest_unfinished: u64) {
        let is_behind = |pool: &mut Pool| pool.in_flight.front().is_some_and(|&work| work < oldest_unfinished);
        self.returned.wait_while_for(&mut self.pool.lock(), is_behind, PATIENCE);
    }

    pub fn wait_for_all(&self) {
        drop(self.wait_until_at_most(0));
    }

    pub fn wait_for_room(&self) {
        drop(self.wait_until_at_most(MAX_IN_FLIGHT - 1));
    }

    pub unsafe fn semaphore(&self, gpu: &Gpu, swapchain: vk::SwapchainKHR, index: u32) -> Answer<vk::Semaphore> {
        let mut pool = self.pool.lock();
        if let Some(&semaphore) = pool.semaphores.get(&(swapchain, index)) {
            return Ok(semaphore);
        }
        gpu.make(Dispatch::create_semaphore, &Default::default())
            .inspect(|&made| _ = pool.semaphores.insert((swapchain, index), made))
    }

    /// Waits for our copies of a swapchain's images, which the program does not know of.
    pub unsafe fn release_swapchain(&self, gpu: &Gpu, swapchain: vk::SwapchainKHR) {
        for (_, semaphore) in self.wait_until_at_most(0).semaphores.extract_if(|key, _| key.0 == swapchain) {
            gpu.vk.destroy_semaphore(gpu.device, semaphore, std::ptr::null());
        }
    }

    pub unsafe fn release(&self, gpu: &Gpu) {
        let mut pool = self.wait_until_at_most(0);
        pool.hasher = None;
        pool.spare.drain(..).for_each(|transfer| transfer.destroy(gpu));
        pool.semaphores
            .drain()
            .for_each(|(_, semaphore)| gpu.vk.destroy_semaphore(gpu.device, semaphore, std::ptr::null()));
    }
}

/// A run with no frame ends is one frame, whose picture is its last colour target. Nothing says which write is the
/// last, so the picture is taken when the target is about to go. `is_going` is given its image and its memory.
pub unsafe fn take_before_end(device: &Arc<Device>, is_going: impl Fn((Id, Id)) -> bool) {
    take_last(device, |recorder, place| {
        recorder.stream.frames() == 0 && recorder.state.swapchains.is_empty() && is_going(place)
    });
}

/// Takes the last colour target as the frame's picture, with a submit of our own.
pub unsafe fn take_last(device: &Arc<Device>, is_due: impl Fn(&Recorder, (Id, Id)) -> bool) {
    let due = |recorder: &Recorder| {
        let state = &recorder.state;
        let target = state.last_target.filter(|_| recorder.stream.is_recording())?;
        let image = state
            .images
            .get(&target.image)
            .filter(|_| state.object(target.image).is_some_and(|image| image.device == device.id()))?;
        (is_due(recorder, (target.image, image.binding.map_or(0, |binding| binding.memory)))
            && !state.progress.is_blocked())
        .then_some((target, image.queue))
    };
    if device.session().record(|recorder| Ok(due(recorder))).flatten().is_none() {
        return;
    }
    let Some(_queues) = device.queues.try_write_for(PATIENCE) else { return };
    let copy = device.session().record(|recorder| {
        Ok(due(recorder).and_then(|(target, queue)| {
            recorder.state.last_target = None;
            Some((prepare(recorder, device, target, queue, false)?, recorder.handles.get(queue)))
        }))
    });
    if let Some((copy, queue)) = copy.flatten()
        && device.gpu.submit(queue, &[], &[copy.commands()], &[], Default::default()).is_ok()
    {
        copy.follow_submit(queue);
        device.pictures.wait_for_all();
    }
}

/// Finishes the pictures of a program that exits without destroying its device. The handler is registered while
/// the driver is at work, so that it runs before the driver's own.
pub fn finish_at_exit() {
    extern "C" fn at_exit() {
        let Some(session) = Session::current().filter(|session| session.is_responsive()) else { return };
        session.record(|recorder| {
            recorder.mapped.stop_polling();
            Ok(())
        });
        for device in device::all(session) {
            // SAFETY: the device is live, and its queues are locked before they are used.
            unsafe { take_before_end(&device, |_| true) };
            device.pictures.wait_for_all();
        }
    }
    static REGISTERED: Once = Once::new();
    // SAFETY: the library is never unloaded.
    REGISTERED.call_once(|| _ = unsafe { libc::atexit(at_exit) });
}
