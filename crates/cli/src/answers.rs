//! The JSON of the commands whose answers are not those of a view.

use framelens_host::control::Target;
use framelens_host::remote::adb::AndroidDevice;
use framelens_host::{Saved, Verification};
use framelens_query::{CallInfo, DeviceInfo, EventId, FrameRange};
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;

macro_rules! answers {
    ($($(#[$note:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$note])*
        #[derive(Serialize, JsonSchema)]
        pub struct $name { $($(#[$about])* pub $field: $type),* }
    )*};
}

answers! {
    Address { address: String }
    CallList { calls: Vec<CallInfo> }
    Captured {
        /// The program's exit status.
        status: u8,
        files: Vec<Saved>,
    }
    DeviceList { devices: Vec<DeviceInfo>, android: Vec<AndroidDevice>, problems: Vec<String> }
    Diagnosis { ok: bool, checks: Vec<crate::commands::doctor::Finding>, devices: Vec<DeviceInfo> }
    Environment { environment: BTreeMap<String, String> }
    Fetched { files: Vec<Saved> }
    Replayed {
        frames: FrameRange,
        screenshots: usize,
        /// Null without `--verify`.
        verified: Option<bool>,
        verification: Option<Verification>,
    }
    /// A line of `rgp open`.
    RgpSelection { event: EventId, name: String }
    TargetList { targets: Vec<Target> }
    Triggered {
        target: Target,
        /// Null unless it was waited for.
        saved: Option<Saved>,
        /// Whether the file is on this machine.
        fetched: Option<bool>,
    }
    Written { path: String, frames: FrameRange, bytes: u64 }
}
