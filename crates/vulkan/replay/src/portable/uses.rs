//! What some frames enable, and what they use. It needs no GPU.

use super::features::{self, IMPLIED, NAMED, SWITCHES};
use super::limits::Demands;
use super::offer::each_feature;
use crate::Result;
use crate::capture::Capture;
use crate::executor::reaches_driver;
use framelens_file::Head;
use framelens_schema::wire::Log;
use framelens_schema::{Arena, Element, First, KeepIds, Layout, Member, walk};
use framelens_vulkan_api::{Call, Command, Typed, VulkanNames, schema, slice, vk};
use framelens_vulkan_driver::requested_extensions;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

const ADDRESSES: &str = "the SPIR-V capability PhysicalStorageBufferAddresses";

#[derive(Default)]
pub struct Uses {
    /// The extensions and features of all its devices.
    pub enabled: BTreeSet<String>,
    /// Commands, structures, enumerants and SPIR-V capabilities.
    pub names: BTreeSet<String>,
    /// Each with what showed its use.
    pub features: BTreeMap<String, String>,
    pub demands: Demands,
    /// The addresses that the program's allocations had.
    pub addresses: Vec<u64>,
    /// The members that have been met, each with its switches and its values so far.
    seen: FxHashMap<*const Member, (Vec<usize>, FxHashSet<u64>)>,
    commands: FxHashSet<Command>,
}

impl Uses {
    pub fn read(capture: Capture, last: u32) -> Result<Uses> {
        let last = if last < capture.files.frames().last { last } else { u32::MAX };
        let (mut uses, mut arena) = (Uses::default(), Arena::new());
        let mut capture = capture.unchanged().without_contents();
        while let Some(step) = capture.next()?.filter(|step| step.frame <= last) {
            let mut note = |number, bytes: &[u8], first| -> Result {
                arena.reset();
                let mut call = Call::decode(number, bytes, first, &mut KeepIds, &arena)?;
                // SAFETY: the call has just been decoded.
                unsafe { uses.note_call(&mut call) };
                Ok(())
            };
            match step.record.head {
                Head::Call { result, .. } if result.is_none_or(|result| result >= 0) => {
                    let (number, bytes) = step.schema.call(step.record.body)?;
                    note(number, bytes, First::Included)?;
                }
                Head::Commands { .. } => {
                    for entry in Log::new(&step.schema.log(step.record.body)?) {
                        let (number, bytes) = entry?;
                        note(number as u16, bytes, First::Omitted)?;
                    }
                }
                Head::Address { value } => uses.addresses.push(value),
                _ => {}
            }
        }
        uses.features.append(&mut uses.demands.features);
        Ok(uses)
    }

    pub fn has_addresses(&self) -> bool {
        self.names.contains(ADDRESSES)
    }

    unsafe fn note_call(&mut self, call: &mut Call) {
        self.demands.note_call(call);
        let (layout, arguments) = (call.layout(), call.arguments);
        if let Typed::CreateDevice(a) = call.typed() {
            self.enabled.extend(requested_extensions(&*a.create_info));
            each_feature(layout, arguments, |_, name, &mut value| {
                self.enabled.extend((value != 0).then(|| name.into()))
            });
            let implied: Vec<_> = IMPLIED.iter().filter(|pair| self.enabled.contains(pair.0)).collect();
            self.enabled.extend(implied.into_iter().map(|pair| pair.1.into()));
        } else if reaches_driver(call) {
            if self.commands.insert(call.command) {
                self.note_name(&format!("vk{:?}", call.command));
            }
            walk(schema(), layout, arguments, &mut |owner, member, at| self.note_value(owner, member, at));
        }
    }

    fn note_name(&mut self, name: &str) {
        if self.names.insert(name.into()) {
            let named = NAMED.iter().filter(|(_, text)| name.contains(text)).map(|(feature, _)| feature.to_string());
            for feature in named.chain(features::of_dynamic_state(name)) {
                self.features.entry(feature).or_insert(name.into());
            }
        }
    }

    unsafe fn note_value(&mut self, owner: &Layout, member: &Member, at: *mut u8) {
        let value = match member.element {
            Element::Tag => return self.note_structure(&owner.definition.name, at),
            Element::U32 | Element::F32 | Element::Enum(_) | Element::Flags(_) => at.cast::<u32>().read().into(),
            Element::Flags64(_) => at.cast::<u64>().read_unaligned(),
            _ => return,
        };
        let (switches, values) = self.seen.entry(member).or_insert_with(|| {
            // A multi-draw has a count of that name too.
            let is_it =
                |index: &usize| SWITCHES[*index].1 == member.name && !owner.definition.name.contains("DrawMulti");
            ((0..SWITCHES.len()).filter(is_it).collect(), FxHashSet::default())
        });
        for (feature, ..) in switches.iter().map(|&index| SWITCHES[index]).filter(|switch| switch.2(value as u32)) {
            self.features.entry(feature.into()).or_insert_with(|| format!("{}.{}", owner.definition.name, member.name));
        }
        let (group, values): (_, Vec<u64>) = match &member.element {
            Element::Enum(group) if values.insert(value) => (group, vec![value]),
            Element::Flags(group) | Element::Flags64(group) if values.insert(value) => {
                (group, (0..64).map(|bit| value & 1 << bit).filter(|&bit| bit != 0).collect())
            }
            _ => return,
        };
        let names = values.into_iter().filter_map(|value| VulkanNames::of(group, value.cast_signed()));
        names.for_each(|name| self.note_name(name));
    }

    unsafe fn note_structure(&mut self, name: &str, base: *mut u8) {
        if !self.names.contains(name) {
            self.note_name(name);
        }
        self.demands.note_structure(base);
        match *base.cast() {
            vk::StructureType::SHADER_MODULE_CREATE_INFO => {
                let info = &*base.cast::<vk::ShaderModuleCreateInfo>();
                self.note_code(slice(info.code, (info.code_size / 4) as u32));
            }
            vk::StructureType::SHADER_CREATE_INFO_EXT => {
                let info = &*base.cast::<vk::ShaderCreateInfoEXT>();
                self.note_code(slice(info.code.cast(), (info.code_size / 4) as u32));
            }
            _ => {}
        }
    }

    fn note_code(&mut self, code: &[u32]) {
        if let [spirv::MAGIC_NUMBER, version, ..] = *code {
            self.demands.spirv_version = self.demands.spirv_version.max(version);
        }
        let head = framelens_spirv::instructions(code).flatten().take_while(|one| one.op == spirv::Op::Capability);
        for capability in head.filter_map(|one| spirv::Capability::from_u32(one.at(0))) {
            self.note_name(&format!("the SPIR-V capability {capability:?}"));
        }
    }
}
