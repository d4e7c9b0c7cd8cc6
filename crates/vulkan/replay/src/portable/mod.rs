//! Replays a capture on a driver other than the one that recorded it.
//!
//! Before the first call, the frames to be replayed are read once to learn what they really use, and that is held
//! against what the driver offers. Whatever is lacking is named in one message. The replay then differs from a plain one
//! in four ways, each in a file here: the device has only the extensions and features that exist, resources lie where
//! this driver lets them, one queue does all the work, and a missing image format has a stand-in.

mod backlog;
mod device;
mod features;
mod formats;
mod heap;
mod idle;
mod lacks;
mod limits;
mod memory;
mod offer;
mod queues;
mod rows;
mod uses;

pub use backlog::Backlog;
pub use formats::Restyler;
pub use memory::{Memory, Newcomer};
pub use queues::Queues;

use crate::capture::Capture;
use crate::driver::Instance;
use crate::executor::Purpose;
use crate::{Result, bad_request, unsupported};
use framelens_query::{Replies, Reply};
use framelens_schema::Arena;
use framelens_vulkan_api::{Id, vk};
use offer::Offer;
use std::collections::{BTreeMap, BTreeSet};
use uses::Uses;

/// How a capture is to be replayed on this machine's devices.
pub struct Fit {
    uses: Uses,
    /// By the id of the physical device that each stands in for.
    offers: BTreeMap<Id, Offer>,
    /// The names of the flags to take out.
    idle: BTreeSet<String>,
}

/// An instance from which to look at this machine's devices.
pub fn probe() -> Result<Instance> {
    let newest = vk::ApplicationInfo { api_version: vk::make_version(1, 4, 0), ..Default::default() };
    let mut info = vk::InstanceCreateInfo { application_info: &newest, ..Default::default() };
    // SAFETY: the create info is complete.
    unsafe { Instance::create(&mut info, &Purpose::Quiet, &Arena::new()) }
}

impl Fit {
    /// For a replay from where a capture is up to a frame. There is none if the drivers are the program's own.
    pub unsafe fn find(
        capture: &Capture,
        last: u32,
        (probe, device_name): (&Instance, Option<&str>),
        replies: &mut dyn Replies,
    ) -> Result<Option<Fit>> {
        let recorded: BTreeMap<Id, _> = capture.files.last().devices().map(|device| (device.id, device)).collect();
        let (mut chosen, mut warnings) = (Vec::new(), Vec::new());
        for &then in recorded.values() {
            let physical = probe.choose(device_name, then)?;
            let now = physical.describe(then.id);
            if now != *then {
                let other = if now.name == then.name { "another driver of that name" } else { &now.name };
                warnings.push(format!("recorded on {} and replayed on {other}, so results may differ", then.name));
            }
            chosen.push((then.id, physical));
        }
        // Such a keyframe may hold stand-ins, which need not fit where the program put its images.
        if let Some(other) = capture.files.last().trimmed_on() {
            warnings.push(format!("the first frame starts from what {other} computed, so results may differ"));
        }
        if warnings.is_empty() {
            return Ok(None);
        }
        let uses = Uses::read(Capture::at(capture.files, capture.frame())?, last)?;
        let offers: BTreeMap<_, _> = chosen.into_iter().map(|(id, one)| (id, Offer::query(&probe.vk, one))).collect();
        let mut is_restyled = false;
        for (id, offer) in &offers {
            let findings = lacks::find(&uses, recorded[id], offer, &probe.vk);
            if !findings.lacks.is_empty() {
                let list = findings.lacks.join("; ");
                return Err(unsupported(format!("{} lacks what the capture uses: {list}", offer.name)));
            }
            warnings.extend(findings.warnings);
            let stand_ins = findings.stand_ins.iter().map(|pair| pair.map(vk::Format::as_raw));
            is_restyled |= capture.files.add_stand_ins(stand_ins);
        }
        if is_restyled {
            return Err(bad_request("the capture must be read again with other image formats"));
        }
        warnings.into_iter().try_for_each(|warning| replies.send(Reply::Warning(warning), &[]))?;
        let is_idle = |name: &&String| idle::may_be_idle(name) && offers.values().any(|offer| !offer.knows(name));
        Ok(Some(Fit { idle: uses.names.iter().filter(is_idle).cloned().collect(), uses, offers }))
    }

    /// The newest that any of the devices has, since that may hold what the program took from an extension.
    pub fn api_version(&self) -> u32 {
        vk::make_version(1, self.offers.values().map(|offer| offer.minor_version).max().unwrap_or(0), 0)
    }

    pub fn name(&self) -> String {
        self.offers.values().next().map_or(String::new(), |offer| offer.name.clone())
    }

    /// Whether shaders reach buffers by their addresses, which must then be the program's.
    pub fn needs_addresses(&self) -> bool {
        self.uses.has_addresses()
    }
}
