//! One allocation: where the GPU may write in it, and what the program has not been shown yet.

use crate::device::Device;
use framelens_file::runs::{RunWriter, read as read_runs};
use framelens_file::{Fact, Head, Span, checksum_after};
use framelens_recorder::{DeviceView, Mirror, PageWatcher, Ranges, Stream};
use framelens_vulkan_api::{Id, vk};
use framelens_vulkan_driver::{Allocation, HostMapping, PageSums};
use framelens_vulkan_state::{Buffer, Image, MemoryWrite, State};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

const RECORD_BYTES: usize = 512 << 10;

/// What may write to a resource, beyond the transfer commands that name it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writer {
    /// Not even those.
    Never,
    Nothing,
    Shaders,
    /// A linear image, which the program can read.
    AnyWork,
    /// An image in the driver's own layout. It matters only where the memory is shared or used again.
    Opaque,
    /// The same, where another image may take over the bytes, or where we do not know their extent.
    OpaqueLasting,
}

impl Writer {
    pub fn of_buffer(buffer: &Buffer) -> Self {
        if buffer.shaders_may_write() {
            Writer::Shaders
        } else if buffer.may_be_written() {
            Writer::Nothing
        } else {
            Writer::Never
        }
    }

    pub fn of_image(image: &Image) -> Self {
        match image.tiling {
            vk::ImageTiling::LINEAR if !image.may_be_written() => Writer::Nothing,
            vk::ImageTiling::LINEAR => Writer::AnyWork,
            _ if image.flags.intersects(vk::ImageCreateFlags::ALIAS | vk::ImageCreateFlags::DISJOINT) => {
                Writer::OpaqueLasting
            }
            _ => Writer::Opaque,
        }
    }
}

#[derive(Default)]
pub struct Writable {
    by_shaders: Ranges,
    pub by_any_work: Ranges,
    opaque: Ranges,
    /// Where a buffer or a linear image takes turns with such an image.
    contested: Ranges,
}

pub struct Tracked {
    id: Id,
    device: Arc<Device>,
    /// Before the allocation, so that it is dropped first.
    mirror: Option<Mirror>,
    allocation: Allocation,
    imported: bool,
    /// In the place of a mirror: the program has the driver's own mapping, and nobody looks at it between captures.
    direct: Option<PageSums>,
    mapped: Range<u64>,
    resources: FxHashMap<Id, (Range<u64>, Writer)>,
    /// Worked out from `resources` when it is needed.
    writable: Option<Writable>,
    /// Finished writes that have not been pulled: ranges that were written whole, ranges that may have been written
    /// in part, and ranges that resources have left.
    written: Ranges,
    touched: Ranges,
    vacated: Ranges,
    shaders_ran: bool,
    work_ran: bool,
    /// What the program has been shown and the capture has no checksum of yet.
    unproven: Ranges,
    unrepeatable: Ranges,
    runs: RunWriter,
}

/// Whether the memory can be read without crossing the bus.
fn is_near(mapping: &HostMapping) -> bool {
    mapping.is_cached() || !mapping.properties.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
}

fn device_view(mapping: &HostMapping) -> DeviceView {
    DeviceView { start: mapping.start, uncached: !mapping.is_cached(), is_lazy: mapping.is_lazy }
}

impl Tracked {
    pub unsafe fn new(id: Id, device: &Arc<Device>, allocation: Allocation, imported: Option<*mut u8>) -> Self {
        let mirror = imported
            .zip(allocation.mapping)
            .and_then(|(own, mapping)| Mirror::of_program_memory(own, device_view(&mapping), mapping.bytes).ok());
        Tracked {
            id,
            device: Arc::clone(device),
            mirror,
            imported: imported.is_some(),
            direct: None,
            mapped: 0..imported.map_or(0, |_| allocation.bytes),
            allocation,
            resources: Default::default(),
            writable: None,
            written: Default::default(),
            touched: Default::default(),
            vacated: Default::default(),
            shaders_ran: false,
            work_ran: false,
            unproven: Default::default(),
            unrepeatable: Default::default(),
            runs: Default::default(),
        }
    }

    pub fn belongs_to(&self, device: &Device) -> bool {
        std::ptr::eq(&*self.device, device)
    }

    pub fn bytes(&self) -> u64 {
        self.allocation.bytes
    }

    pub fn has_mirror(&self) -> bool {
        self.mirror.is_some()
    }

    /// What the GPU's copy holds, unless reading it would cross the bus.
    pub unsafe fn host_bytes(&self) -> Option<&[u8]> {
        let direct = || self.allocation.mapping.filter(is_near).map(|mapping| mapping.read(&self.device.gpu));
        self.mirror.as_ref().map(|mirror| mirror.agreed(0..self.allocation.bytes)).or_else(direct)
    }

    pub fn is_host_visible(&self) -> bool {
        self.allocation.mapping.is_some()
    }

    pub unsafe fn image_bytes(&self, handle: vk::Image, image: &Image) -> u64 {
        // The planes of a disjoint image are bound one by one. The rest of the allocation is a safe guess.
        if image.flags.contains(vk::ImageCreateFlags::DISJOINT) {
            self.allocation.bytes
        } else {
            self.device.gpu.image_needs(handle).size
        }
    }

    pub fn bind(&mut self, resource: Id, range: Range<u64>, writer: Writer, stream: &mut Stream) {
        if self.direct.is_some() && writer != Writer::Never {
            stream.fact(&Fact::Unrecorded(format!(
                "which writes to memory {} were the CPU's, since it became writable by the GPU",
                self.id
            )));
        }
        self.resources.insert(resource, (range, writer));
        self.writable = None;
    }

    /// The memory may be used again, and the CPU's writes are found only against what the GPU really left there.
    pub unsafe fn unbind(&mut self, resource: Id, state: &State, stream: &mut Stream) {
        let Some((range, writer)) = self.resources.remove(&resource) else { return };
        let shaders_may_have_run =
            self.shaders_ran || state.progress.unfinished().iter().any(|work| work.shaders_write);
        // A replay would not leave the same bytes behind such an image, so both sides clear them.
        let is_shared = || self.resources.values().any(|(other, _)| other.start < range.end && range.start < other.end);
        if let Some(mapping) = self
            .allocation
            .mapping
            .filter(|mapping| writer == Writer::Opaque && range.end <= mapping.bytes && !is_shared())
        {
            mapping.zero(&self.device.gpu, range.clone());
            stream.append(
                &Head::MemoryClear {
                    memory: self.id,
                    span: Span { offset: range.start, bytes: range.end - range.start },
                },
                &[],
            );
        }
        match writer {
            Writer::Opaque | Writer::OpaqueLasting => self.vacated.insert(range.clone()),
            Writer::AnyWork => self.touched.insert(range.clone()),
            Writer::Shaders if shaders_may_have_run => self.touched.insert(range.clone()),
            Writer::Shaders | Writer::Nothing | Writer::Never => {}
        }
        self.writable = None;
    }

    pub fn writable(&mut self) -> &Writable {
        self.writable.get_or_insert_with(|| {
            let ranges =
                |wanted: Writer| self.resources.values().filter(move |one| one.1 == wanted).map(|one| one.0.clone());
            let mut writable = Writable::default();
            writable.by_shaders.extend(ranges(Writer::Shaders));
            writable.opaque.extend(ranges(Writer::Opaque).chain(ranges(Writer::OpaqueLasting)));
            let aliased = ranges(Writer::Nothing)
                .chain(ranges(Writer::Never))
                .chain(ranges(Writer::Shaders))
                .filter(|range| writable.opaque.overlaps(range));
            for own in aliased.clone() {
                let shared = writable.opaque.iter().map(|image| image.start.max(own.start)..image.end.min(own.end));
                writable.contested.extend(shared.filter(|range| !range.is_empty()));
            }
            writable.by_any_work.extend(ranges(Writer::AnyWork).chain(aliased));
            writable
        })
    }

    pub unsafe fn map(&mut self, offset: u64, size: u64, watcher: Option<&Arc<PageWatcher>>) -> Option<*mut u8> {
        let mapping = self.allocation.mapping.filter(|mapping| offset <= mapping.bytes)?;
        if self.mirror.is_none() && self.direct.is_none() {
            if self.can_be_direct(&mapping) {
                self.direct = Some(PageSums::of_zeros(mapping.bytes as usize));
            } else {
                self.mirror = Some(Mirror::new(device_view(&mapping), mapping.bytes, watcher).ok()?);
            }
        }
        if !self.imported {
            self.mapped = offset..offset.saturating_add(size).min(mapping.bytes);
        }
        Some(self.mirror.as_ref().map_or(mapping.start, Mirror::program_view).add(offset as usize))
    }

    /// Between triggers, memory that one buffer fills and that the GPU cannot write needs no copy of ours.
    fn can_be_direct(&self, mapping: &HostMapping) -> bool {
        let is_filled = |(range, writer): &(Range<u64>, Writer)| {
            *writer == Writer::Never && mapping.bytes - range.end.min(mapping.bytes) + range.start < 4096
        };
        self.device.session().settings.when.is_triggered()
            && mapping.is_coherent()
            && is_near(mapping)
            && self.resources.len() == 1
            && self.resources.values().all(is_filled)
    }

    pub fn page_sums(&self) -> Option<&PageSums> {
        self.direct.as_ref()
    }

    pub fn is_imported(&self) -> bool {
        self.imported
    }

    /// Where unfinished work may be writing.
    pub fn busy(&mut self, state: &State) -> Ranges {
        let mut busy = self.busy_buffers(state);
        if state.progress.unfinished().iter().any(|work| work.has_commands) {
            busy.extend(self.writable().by_any_work.iter());
        }
        busy
    }

    fn busy_buffers(&mut self, state: &State) -> Ranges {
        let (mut busy, unfinished, id) = (Ranges::default(), state.progress.unfinished(), self.id);
        busy.extend(
            unfinished
                .iter()
                .flat_map(|work| &work.writes)
                .filter(|write| write.memory == id)
                .map(|write| write.range.clone()),
        );
        if unfinished.iter().any(|work| work.shaders_write) {
            busy.extend(self.writable().by_shaders.iter());
        }
        busy
    }

    pub unsafe fn push(&mut self, state: &State, stream: &mut Stream) {
        let is_recording = stream.is_recording();
        if let Some((sums, mapping)) = self.direct.as_ref().zip(self.allocation.mapping) {
            let range = if is_recording { self.mapped.start as usize..self.mapped.end as usize } else { 0..0 };
            let changes = sums.take_changes(mapping.read(&self.device.gpu), range);
            for runs in changes.iter().map(RunWriter::bytes).filter(|runs| !runs.is_empty()) {
                stream.append(&Head::MemoryWrite { memory: self.id }, runs);
            }
            return;
        }
        let mut shared = self.busy(state);
        // The GPU's copy of these is not what the reference holds, so a run must not reach into them.
        shared.extend(self.writable().opaque.iter());
        let (contested, mut retaken) = (self.writable().contested.clone(), Ranges::default());
        let (Some(mirror), Some(mapping)) = (&mut self.mirror, self.allocation.mapping) else { return };
        let (head, runs, mut flushed) = (Head::MemoryWrite { memory: self.id }, &mut self.runs, Ranges::default());
        let mut report = |found: &RunWriter| {
            if is_recording {
                runs.append(found, 0);
            }
            if runs.bytes().len() >= RECORD_BYTES {
                stream.append(&head, runs.bytes());
                runs.clear();
            }
            if contested.is_empty() && mapping.is_coherent() {
                return;
            }
            for run in read_runs(found.bytes()).flatten().map(|(offset, bytes)| offset..offset + bytes.len() as u64) {
                retaken.extend((is_recording && contested.overlaps(&run)).then(|| run.clone()));
                flushed.extend((!mapping.is_coherent()).then_some(run));
            }
        };
        mirror.push(self.mapped.clone(), &shared, (is_recording || !mapping.is_coherent()).then_some(&mut report));
        if !runs.bytes().is_empty() {
            stream.append(&head, runs.bytes());
            runs.clear();
        }
        mapping.flush(&self.device.gpu, flushed.iter());
        if !retaken.is_empty() {
            self.record_whole(contested.iter().filter(|range| retaken.overlaps(range)).collect(), state, stream);
        }
    }

    /// A byte that the CPU wrote over an image's equal byte shows as no change, and on another driver the image leaves
    /// other bytes. So where the CPU takes memory back from an image, all of it is recorded.
    unsafe fn record_whole(&mut self, list: Vec<Range<u64>>, state: &State, stream: &mut Stream) {
        let mut ranges = Ranges::default();
        ranges.extend(list);
        self.busy_buffers(state).iter().for_each(|range| ranges.remove(range));
        for (range, mirror) in ranges.iter().filter_map(|range| Some((range, self.mirror.as_ref()?))) {
            for (offset, piece) in (range.start..).step_by(RECORD_BYTES).zip(mirror.agreed(range).chunks(RECORD_BYTES))
            {
                self.runs.push(offset, piece);
                stream.append(&Head::MemoryWrite { memory: self.id }, self.runs.bytes());
                self.runs.clear();
            }
        }
    }

    pub fn note_write(&mut self, write: &MemoryWrite) {
        if self.is_host_visible() {
            if write.whole { &mut self.written } else { &mut self.touched }.insert(write.range.clone());
            if !write.repeatable {
                self.unrepeatable.insert(write.range.clone());
            } else if write.whole {
                self.unrepeatable.remove(write.range.clone());
            }
        }
    }

    pub fn note_work(&mut self, shaders_wrote: bool) {
        self.work_ran = true;
        self.shaders_ran |= shaders_wrote;
    }

    /// Shows the program the GPU's writes in `ranges`, and says whether there were any.
    pub unsafe fn pull(&mut self, ranges: &Ranges, whole: bool) -> bool {
        let (Some(mirror), Some(mapping)) = (&mut self.mirror, self.allocation.mapping) else { return false };
        mapping.invalidate(&self.device.gpu, ranges.iter());
        let mut changed = false;
        for range in ranges.iter() {
            mirror.pull(range, whole, |part| {
                self.unproven.insert(part);
                changed = true;
            });
        }
        changed
    }

    /// Shows the program all that finished work has written, and records a checksum of it.
    pub unsafe fn settle(&mut self, state: &State, stream: &mut Stream) {
        let (written, mut touched, vacated) =
            (std::mem::take(&mut self.written), std::mem::take(&mut self.touched), std::mem::take(&mut self.vacated));
        if std::mem::take(&mut self.shaders_ran) {
            touched.extend(self.writable().by_shaders.iter());
        }
        if std::mem::take(&mut self.work_ran) {
            touched.extend(self.writable().by_any_work.iter());
        }
        self.pull(&vacated, false);
        vacated.iter().for_each(|range| self.unproven.remove(range));
        self.pull(&written, true);
        self.pull(&touched, false);
        self.unproven.extend(written.iter());
        if !self.unproven.is_empty() {
            self.prove(state, stream);
        }
    }

    fn prove(&mut self, state: &State, stream: &mut Stream) {
        let mut ready = std::mem::take(&mut self.unproven);
        self.unrepeatable.iter().for_each(|range| ready.remove(range));
        self.writable().opaque.iter().for_each(|range| ready.remove(range));
        let busy = self.busy(state);
        self.unproven.extend(ready.iter().filter(|range| busy.overlaps(range)));
        let Some(mirror) = self.mirror.as_ref().filter(|_| self.device.session().settings.checksums) else { return };
        let (mut spans, mut checksum) = (Vec::new(), 0);
        for range in ready.iter().filter(|range| !busy.overlaps(range)) {
            let bytes = mirror.agreed(range.clone());
            checksum = checksum_after(checksum, bytes);
            spans.push(Span { offset: range.start, bytes: bytes.len() as u64 });
        }
        if !spans.is_empty() {
            stream.append(&Head::Readback { memory: self.id, spans, checksum }, &[]);
        }
    }
}
