//! Other machines, and which of them replays each capture.

use crate::api::{Folder, Gpu, GpuList, PackageList};
use framelens_host::remote::Link;
use framelens_host::remote::errand::Errand;
use framelens_host::{Machine, ReplayContext, Replayer, folders};
use framelens_query::Failure;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub struct Contexts {
    pub usual: ReplayContext,
    chosen: Mutex<HashMap<PathBuf, ReplayContext>>,
}

impl Contexts {
    pub fn new(usual: ReplayContext) -> Self {
        Contexts { usual, chosen: Mutex::default() }
    }

    pub fn of(&self, capture: &Path) -> ReplayContext {
        self.chosen.lock().get(capture).unwrap_or(&self.usual).clone()
    }

    pub fn choose(&self, capture: &Path, context: ReplayContext) {
        self.chosen.lock().insert(capture.into(), context);
    }
}

pub fn folder(machine: &Machine, path: &str) -> Result<Folder, Failure> {
    let path = if path.is_empty() { "." } else { path };
    if machine.is_local() {
        return folders::list(&folders::typed(path));
    }
    Link::open(machine)?.ask(&Errand::Folder { path: path.into() })
}

pub fn gpus(machine: &Machine) -> Result<GpuList, Failure> {
    let (devices, problems) = Replayer::on(machine.clone()).devices()?;
    let gpus = devices.into_iter().map(|one| Gpu { api: one.api, name: one.name, software: one.software });
    Ok(GpuList { gpus: gpus.collect(), problems })
}

pub fn packages(machine: &Machine) -> Result<PackageList, Failure> {
    if machine.is_local() {
        return Err(crate::wrong("only an Android device has packages"));
    }
    Ok(PackageList { packages: Link::open(machine)?.packages()? })
}
