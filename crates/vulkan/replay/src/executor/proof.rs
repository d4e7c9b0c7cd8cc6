//! Pictures and checksums: the replay's own, beside those in the capture.

use super::{Executor, waits};
use crate::capture::Step;
use crate::{Result, unsupported};
use framelens_engine::CHECKSUM_LAG;
use framelens_file::{Head, Picture, checksum};
use framelens_query::{Check, Comparison, ImageInfo, Reply, ResourceId, Subject};
use framelens_schema::Malformed;
use framelens_texel::signature_distance;
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::{Id, Raw, vk};
use framelens_vulkan_driver::{Slice, Transfer};
use framelens_vulkan_state::Subresource;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::Duration;

/// How many pictures the GPU may still be working on when a frame ends.
pub const MAX_IN_FLIGHT: usize = 3;

/// A picture on its way to the host.
pub struct Copy {
    transfer: Transfer,
    device: Id,
    serial: u64,
    frame: u32,
    slice: Slice,
    pub presented: bool,
}

impl Copy {
    pub fn commands(&self) -> vk::CommandBuffer {
        self.transfer.commands
    }
}

fn describe(slice: &Slice) -> ImageInfo {
    let format = Format::of(slice.format);
    ImageInfo {
        width: slice.extent.width,
        height: slice.extent.height,
        format_name: format.map_or("", |format| format.name).into(),
        texels: format.and_then(|format| format.texels(slice.aspect)),
    }
}

/// A check of a picture. Its two sides arrive in either order.
struct Pending {
    check: Check,
    /// The signature of each side that has arrived.
    recorded: Option<Vec<u8>>,
    replayed: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct Proof {
    checks: u64,
    in_flight: VecDeque<Copy>,
    pending: BTreeMap<u64, Pending>,
}

impl Executor<'_> {
    fn is_wanted(&self) -> bool {
        self.wanted().is_some_and(|wanted| wanted.frames.contains(self.frame.min(self.frames.last)))
    }

    fn new_check(&mut self, subject: Subject, resource: Id) -> Option<Check> {
        self.proof.checks += 1;
        let (ordinal, frame) = (self.proof.checks, self.frames.contains(self.frame).then_some(self.frame));
        let (resource, comparison) =
            (ResourceId(resource), if self.elsewhere.is_some() { Comparison::Impossible } else { Comparison::Exact });
        let check = Check { ordinal, frame, subject, resource, recorded: 0, replayed: 0, comparison };
        (self.is_wanted() && self.wanted().is_some_and(|wanted| wanted.checks)).then_some(check)
    }

    pub(super) fn report_readback(&mut self, resource: Id, recorded: u64, replayed: impl FnOnce() -> u64) -> Result {
        let Some(check) = self.new_check(Subject::Readback, resource) else { return Ok(()) };
        Ok(self.replies.send(Reply::Check(Check { recorded, replayed: replayed(), ..check }), &[])?)
    }

    pub(super) unsafe fn note_picture(&mut self, picture: Picture) -> Result {
        if let Some(check) = self.new_check(Subject::Picture, picture.image) {
            self.proof.pending.insert(picture.serial, Pending { check, recorded: None, replayed: None });
            // A capture without checksums never completes them.
            let oldest = self.frame.saturating_sub(CHECKSUM_LAG);
            self.proof.pending.retain(|&serial, one| {
                one.replayed.is_none()
                    || one.check.frame.is_none_or(|frame| frame >= oldest)
                        && picture.serial - serial.min(picture.serial) < 1024
            });
        }
        self.state.last_target = None;
        if !self.is_wanted() || !self.wanted().is_some_and(|wanted| wanted.checks || wanted.pictures) {
            return Ok(());
        }
        self.next_pictures.push(picture);
        if picture.with_next_call { Ok(()) } else { self.copy_now(picture.image) }
    }

    unsafe fn copy_now(&mut self, image: Id) -> Result {
        let queue = self.state.images.get(&image).map_or(0, |image| image.queue);
        let (copies, handle) = (self.copy_next_pictures(queue)?, self.objects.get(queue)?);
        let commands: Vec<_> = copies.iter().map(Copy::commands).collect();
        self.gpu(self.device_of(queue))?.submit(handle, &[], &commands, &[], Raw::of(0))?;
        self.follow_copies(copies, handle)?;
        self.collect_pictures(0)
    }

    pub(super) unsafe fn transfer_for(&mut self, queue: Id) -> Result<Transfer> {
        let family = *self.state.families.get(&queue).ok_or_else(|| Malformed(format!("there is no queue {queue}")))?;
        let device = self.device_mut(self.device_of(queue))?;
        Ok(Transfer::take(&device.gpu, &mut device.spare_transfers, family)?)
    }

    /// Records copies of the pictures that were announced. The caller submits them.
    pub(super) unsafe fn copy_next_pictures(&mut self, queue: Id) -> Result<Vec<Copy>> {
        let (device, mut copies) = (self.device_of(queue), Vec::new());
        for Picture { serial, image: id, level, layer, .. } in std::mem::take(&mut self.next_pictures) {
            let gpu = Rc::clone(self.gpu(device)?);
            let image = self.state.images.get(&id).filter(|_| self.device_of(id) == device);
            let image = image.ok_or_else(|| Malformed(format!("there is no image {id}")))?;
            let slice = Slice::of(&gpu, self.objects.get(id)?, image, Subresource { image: id, level, layer });
            let slice = slice.map_err(|cause| unsupported(format!("the picture cannot be read: {cause}")))?;
            let mut transfer = self.transfer_for(queue)?;
            transfer.record_image(&gpu, &slice)?;
            copies.push(Copy { transfer, device, serial, frame: self.frame, slice, presented: false });
        }
        Ok(copies)
    }

    pub(super) unsafe fn follow_copies(&mut self, copies: Vec<Copy>, queue: vk::Queue) -> Result {
        for copy in copies {
            self.gpu(copy.device)?.submit(queue, &[], &[], &[], copy.transfer.fence)?;
            self.proof.in_flight.push_back(copy);
        }
        Ok(())
    }

    /// Reports the pictures that are ready, and waits until no more than `in_flight` are not.
    pub(super) unsafe fn collect_pictures(&mut self, in_flight: usize) -> Result {
        while let Some(copy) = self.proof.in_flight.pop_front() {
            let must_wait = self.proof.in_flight.len() >= in_flight && !self.state.progress.is_blocked();
            let Some(texels) =
                copy.transfer.wait(self.gpu(copy.device)?, if must_wait { waits::PATIENCE } else { Duration::ZERO })?
            else {
                self.proof.in_flight.push_front(copy);
                return if must_wait { Err(waits::too_slow()) } else { Ok(()) };
            };
            if self.wanted().is_some_and(|wanted| wanted.pictures) {
                self.replies.send(
                    Reply::Picture { frame: copy.frame, presented: copy.presented, image: describe(&copy.slice) },
                    texels,
                )?;
            }
            let signature = if self.elsewhere.is_some() { copy.slice.signature(texels) } else { Vec::new() };
            self.complete(copy.serial, |pending| {
                (pending.check.replayed, pending.replayed) = (checksum(texels), Some(signature))
            })?;
            self.device_mut(copy.device)?.spare_transfers.push(copy.transfer);
        }
        Ok(())
    }

    pub(super) fn note_checksum(&mut self, serial: u64, value: u64, signature: &[u8]) -> Result {
        self.complete(serial, |pending| (pending.check.recorded, pending.recorded) = (value, Some(signature.into())))
    }

    fn complete(&mut self, serial: u64, fill: impl FnOnce(&mut Pending)) -> Result {
        let Some(pending) = self.proof.pending.get_mut(&serial) else { return Ok(()) };
        fill(pending);
        if let Pending { check, recorded: Some(recorded), replayed: Some(replayed) } = pending {
            let comparison = signature_distance(recorded, replayed).map_or(check.comparison, Comparison::Distance);
            self.replies.send(Reply::Check(Check { comparison, ..*check }), &[])?;
            self.proof.pending.remove(&serial);
        }
        Ok(())
    }

    /// Looks past the last wanted frame for its checksums. False when there is no need to look further.
    pub(super) fn await_checksums(&mut self, step: &Step, last: u32) -> Result<bool> {
        if let Head::Checksum { picture, value } = step.record.head {
            self.note_checksum(picture, value, step.record.body)?;
        }
        Ok(self.proof.pending.values().any(|pending| pending.recorded.is_none()) && step.frame - last <= CHECKSUM_LAG)
    }

    /// A run that is one frame and was killed has no picture in the capture, but it has a last colour target.
    pub(super) unsafe fn finish_pictures(&mut self, is_one_frame: bool) -> Result {
        let wants_picture =
            is_one_frame && self.wanted().is_some_and(|wanted| wanted.pictures) && !self.state.progress.is_blocked();
        if let Some(Subresource { image, level, layer }) =
            self.state.last_target.filter(|last| wants_picture && self.state.images.contains_key(&last.image))
        {
            self.next_pictures = vec![Picture { serial: 0, image, level, layer, with_next_call: false }];
            self.copy_now(image)?;
        }
        self.collect_pictures(0)
    }
}
