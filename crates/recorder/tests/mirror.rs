//! Both ways of finding the CPU's writes, against each other and against plain arrays of bytes.

use framelens_file::runs::{self, RunWriter};
use framelens_recorder::{DeviceView, Mirror, PageWatcher, Ranges};
use memmap2::{MmapOptions, MmapRaw};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::io::Write;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

const PAGE: usize = 4096;
/// Several of the stretches that a mirror compares at a time, and not a whole number of pages or words.
const BYTES: usize = 40 * PAGE + 101;

static WATCHER: LazyLock<Option<Arc<PageWatcher>>> = LazyLock::new(|| {
    let watcher = PageWatcher::new();
    if watcher.is_none() {
        // The test harness would hide `eprintln!`.
        let _ = writeln!(std::io::stderr(), "this kernel cannot watch pages: only comparing is tested");
    }
    watcher.map(Arc::new)
});

#[derive(Clone, Debug)]
enum Step {
    Cpu(usize, Vec<u8>),
    Gpu(usize, Vec<u8>),
    Push(Range<usize>),
    Pull(Range<usize>),
}

/// Near the edges of pages, so that writes meet, and runs cross from one page to the next.
fn any_place() -> impl Strategy<Value = usize> {
    let page = prop_oneof![0..=40usize, prop::sample::select(&[1, 16, 17, 32, 40][..])];
    (page, 0..240usize).prop_map(|(page, offset)| (page * PAGE + offset).saturating_sub(120).min(BYTES))
}

fn any_steps() -> impl Strategy<Value = Vec<Step>> {
    // Many bytes are written with the value that they have, which leaves gaps in a run.
    let write = || (any_place(), vec(prop_oneof![Just(0), any::<u8>()], 1..150));
    let range = || prop_oneof![Just(0..BYTES), (any_place(), any_place()).prop_map(|(a, b)| a.min(b)..a.max(b))];
    let step = prop_oneof![
        6 => write().prop_map(|(start, bytes)| Step::Cpu(start, bytes)),
        1 => write().prop_map(|(start, bytes)| Step::Gpu(start, bytes)),
        2 => range().prop_map(Step::Push),
        1 => range().prop_map(Step::Pull),
    ];
    vec(step, 1..60).prop_map(|steps| [steps, vec![Step::Push(0..BYTES), Step::Pull(0..BYTES)]].concat())
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Nobody,
    Cpu,
    Gpu,
}

/// A mirror, and what each of its copies should hold. A byte belongs to whoever wrote it first.
struct Subject {
    mirror: Mirror,
    device_map: MmapRaw,
    program: Vec<u8>,
    device: Vec<u8>,
    agreed: Vec<u8>,
    owners: Vec<Owner>,
    /// The GPU's writes that have not been pulled.
    busy: Ranges,
    runs: Vec<Range<usize>>,
}

fn wide(range: &Range<usize>) -> Range<u64> {
    range.start as u64..range.end as u64
}

impl Subject {
    /// Checks each step, and gives the runs that the pushes reported.
    fn run(steps: &[Step], uncached: bool, watcher: Option<&Arc<PageWatcher>>) -> Vec<Range<usize>> {
        let device_map = MmapRaw::from(MmapOptions::new().len(BYTES).map_anon().expect("there is memory"));
        // SAFETY: the subject holds the map for as long as the mirror.
        let mirror = unsafe {
            Mirror::new(DeviceView { start: device_map.as_mut_ptr(), uncached, is_lazy: true }, BYTES as u64, watcher)
        };
        let mut subject = Subject {
            mirror: mirror.expect("there is memory"),
            device_map,
            program: vec![0; BYTES],
            device: vec![0; BYTES],
            agreed: vec![0; BYTES],
            owners: vec![Owner::Nobody; BYTES],
            busy: Ranges::default(),
            runs: Vec::new(),
        };
        for step in steps {
            match step {
                Step::Cpu(start, bytes) => subject.write(Owner::Cpu, *start, bytes),
                Step::Gpu(start, bytes) => subject.write(Owner::Gpu, *start, bytes),
                Step::Push(range) => subject.push(range),
                Step::Pull(range) => subject.pull(range),
            }
            subject.check_copies();
        }
        assert!(subject.program == subject.device, "the copies differ after a whole push and pull");
        subject.runs
    }

    fn write(&mut self, writer: Owner, start: usize, bytes: &[u8]) {
        let (model, memory) = match writer {
            Owner::Gpu => (&mut self.device, self.device_map.as_mut_ptr()),
            _ => (&mut self.program, self.mirror.program_view()),
        };
        for (at, &byte) in (start..BYTES).zip(bytes) {
            if model[at] != byte && [Owner::Nobody, writer].contains(&self.owners[at]) {
                (self.owners[at], model[at]) = (writer, byte);
                // SAFETY: `at` is inside the mapping.
                unsafe { memory.add(at).write(byte) };
                self.busy.extend((writer == Owner::Gpu).then_some(wide(&(at..at + 1))));
            }
        }
    }

    fn push(&mut self, range: &Range<usize>) {
        let (mut end, mut all) = (0, RunWriter::default());
        self.mirror.push(wide(range), &self.busy, Some(&mut |found| all.append(found, 0)));
        for (offset, bytes) in runs::read(all.bytes()).map(|run| run.expect("the runs are well formed")) {
            let run = offset as usize..offset as usize + bytes.len();
            assert!(end <= run.start && !run.is_empty(), "{run:?} is empty or out of order");
            let is_gpus = |at: usize| self.owners[at] == Owner::Gpu && (self.device[at], self.agreed[at]) != (0, 0);
            assert!(!run.clone().any(is_gpus), "{run:?} holds a byte of the GPU's");
            assert_eq!(bytes, &self.program[run.clone()]);
            self.device[run.clone()].copy_from_slice(bytes);
            self.agreed[run.clone()].copy_from_slice(bytes);
            end = run.end;
            self.runs.push(run);
        }
        assert!(self.agreed[range.clone()] == self.program[range.clone()], "a write in {range:?} was not reported");
    }

    fn pull(&mut self, range: &Range<usize>) {
        let (mut reported, mut expected) = (Ranges::default(), Ranges::default());
        self.mirror.pull(wide(range), false, |part| reported.insert(part));
        for at in range.clone() {
            if self.device[at] != self.agreed[at] {
                (self.program[at], self.agreed[at]) = (self.device[at], self.device[at]);
                let page = at / PAGE * PAGE;
                expected.insert(wide(&(page.max(range.start)..range.end.min(page + PAGE))));
            }
        }
        assert_eq!(reported.iter().collect::<Vec<_>>(), expected.iter().collect::<Vec<_>>());
        self.busy.remove(wide(range));
    }

    fn check_copies(&self) {
        // SAFETY: both mappings have this size, and nothing writes to them meanwhile.
        let view = |start: *mut u8| unsafe { std::slice::from_raw_parts(start, BYTES) };
        assert!(view(self.mirror.program_view()) == self.program, "the program's copy is wrong");
        assert!(view(self.device_map.as_mut_ptr()) == self.device, "the GPU's copy is wrong");
        assert!(self.mirror.agreed(0..u64::MAX) == self.agreed, "the reference is wrong");
    }
}

#[test]
fn a_ring_that_several_threads_compare_loses_nothing() {
    const RING: usize = 8 << 20;
    for watcher in [None, WATCHER.as_ref()] {
        let (mut device, mut recorded) = (vec![0u8; RING], vec![0u8; RING]);
        let view = DeviceView { start: device.as_mut_ptr(), uncached: false, is_lazy: true };
        // SAFETY: the vector outlives the mirror.
        let mut mirror = unsafe { Mirror::new(view, RING as u64, watcher) }.expect("there is memory");
        for frame in 0..12 {
            for at in (0..RING / 8).step_by(251).map(|offset| frame % 8 * (RING / 8) + offset) {
                // SAFETY: `at` is inside the mapping.
                unsafe { mirror.program_view().add(at).write((at + frame) as u8 | 1) };
            }
            let mut all = RunWriter::default();
            mirror.push(0..RING as u64, &Ranges::default(), Some(&mut |found| all.append(found, 0)));
            for (offset, bytes) in runs::read(all.bytes()).flatten() {
                recorded[offset as usize..][..bytes.len()].copy_from_slice(bytes);
            }
            // SAFETY: the mapping has this size, and nothing writes to it meanwhile.
            let program = unsafe { std::slice::from_raw_parts(mirror.program_view(), RING) };
            assert!(recorded == program && device == program, "frame {frame}");
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_way_matches_the_model(steps in any_steps(), uncached: bool) {
        Subject::run(&steps, uncached, None);
        if let Some(watcher) = &*WATCHER {
            Subject::run(&steps, uncached, Some(watcher));
        }
    }

    #[test]
    fn both_ways_report_the_same_runs(steps in any_steps()) {
        let compared = Subject::run(&steps, false, None);
        if let Some(watcher) = &*WATCHER {
            prop_assert_eq!(Subject::run(&steps, false, Some(watcher)), compared);
        }
    }
}
