//! Stand-ins for image formats that a device lacks.
//!
//! They are put in as the records are read, so that the state, the views and a trimmed capture all see one format.

use crate::Result;
use crate::capture::FileSchema;
use framelens_file::{Head, Record, filter};
use framelens_schema::wire::{self, Cursor};
use framelens_schema::{Arena, Element, First, KeepIds, walk};
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::{Call, Command, Id, Raw, Typed, schema, vk};
use rustc_hash::FxHashMap;

/// Formats with the same channels, the best first.
pub fn stand_ins_for(format: vk::Format) -> &'static [vk::Format] {
    use vk::Format as F;
    match format {
        F::X8_D24_UNORM_PACK32 => &[F::D32_SFLOAT],
        F::D16_UNORM_S8_UINT => &[F::D24_UNORM_S8_UINT, F::D32_SFLOAT_S8_UINT],
        F::D24_UNORM_S8_UINT => &[F::D32_SFLOAT_S8_UINT],
        F::D32_SFLOAT_S8_UINT => &[F::D24_UNORM_S8_UINT],
        F::A2R10G10B10_UNORM_PACK32 => &[F::A2B10G10R10_UNORM_PACK32],
        F::B5G6R5_UNORM_PACK16 => &[F::R5G6B5_UNORM_PACK16],
        F::R16G16B16A16_UNORM => &[F::R16G16B16A16_SFLOAT],
        F::R4G4B4A4_UNORM_PACK16 | F::B4G4R4A4_UNORM_PACK16 | F::R5G5B5A1_UNORM_PACK16 | F::B5G5R5A1_UNORM_PACK16 => {
            &[F::R8G8B8A8_UNORM]
        }
        _ => &[],
    }
}

#[derive(Default)]
pub struct Restyler {
    stand_ins: FxHashMap<vk::Format, vk::Format>,
    /// The recorded format of each single-sampled image and swapchain that has a stand-in.
    images: FxHashMap<Id, vk::Format>,
    body: Vec<u8>,
}

fn may_name_image_formats(number: u16) -> bool {
    use Command::*;
    matches!(
        Command::from_number(number.into()),
        Some(
            CreateImage
                | CreateImageView
                | CreateSampler
                | CreateSwapchainKHR
                | GetSwapchainImagesKHR
                | CreateRenderPass
                | CreateRenderPass2
                | CreateFramebuffer
                | CreateGraphicsPipelines
                | BeginCommandBuffer
        )
    )
}

impl Restyler {
    pub fn new(stand_ins: &[[i32; 2]]) -> Self {
        let pairs = stand_ins.iter().map(|pair| pair.map(vk::Format::from_raw).into());
        Restyler { stand_ins: pairs.collect(), ..Restyler::default() }
    }

    #[inline]
    pub fn apply<'a>(&'a mut self, mut record: Record<'a>, schema: &FileSchema) -> Result<Record<'a>> {
        let body = match &mut record.head {
            _ if self.stand_ins.is_empty() => None,
            Head::Call { .. } => self.call(record.body, First::Included, schema)?,
            // Only the first command, which begins the command buffer, names formats.
            Head::Commands { .. } if !record.body.is_empty() => {
                let mut log = Cursor(record.body);
                self.call(log.prefixed()?, First::Omitted, schema)?.map(|begin| {
                    let mut body = Vec::new();
                    wire::put_prefixed(&mut body, |body| body.extend(begin));
                    [&body, log.0].concat()
                })
            }
            Head::ImageContents { image, aspect, planes, .. } => {
                self.texels(*image, *aspect, *planes, record.body).inspect(|_| *planes = 0)
            }
            _ => None,
        };
        let Some(body) = body else { return Ok(record) };
        self.body = body;
        Ok(Record { body: &self.body, ..record })
    }

    /// The call keeps the file's number for its command.
    fn call(&mut self, body: &[u8], first: First, file: &FileSchema) -> Result<Option<Vec<u8>>> {
        let ((number, bytes), arena) = (file.call(body)?, Arena::new());
        if !may_name_image_formats(number) {
            return Ok(None);
        }
        let mut call = Call::decode(number, bytes, first, &mut KeepIds, &arena)?;
        // SAFETY: the call has just been decoded.
        let record = unsafe {
            self.note_images(&mut call);
            walk(schema(), call.layout(), call.arguments, &mut |owner, member, at| {
                if matches!(&member.element, Element::Enum(name) if name == "VkFormat")
                    && !owner.definition.name.starts_with("VkVertexInput")
                {
                    let format = &mut *at.cast::<vk::Format>();
                    *format = self.stand_ins.get(format).copied().unwrap_or(*format);
                }
            });
            call.to_record().0
        };
        // An omitted first argument is decoded as zero, and so is encoded as one byte.
        let arguments = &wire::split_call(&record)?.1[usize::from(first == First::Omitted)..];
        Ok(Some([&body[..body.len() - bytes.len()], arguments].concat()))
    }

    unsafe fn note_images(&mut self, call: &mut Call) {
        let format = match call.typed() {
            // A keyframe holds samples as the numbers that shaders see.
            Typed::CreateImage(a) if (*a.create_info).samples == vk::SampleCountFlags::_1 => (*a.create_info).format,
            Typed::CreateSwapchainKHR(a) => (*a.create_info).image_format,
            Typed::GetSwapchainImagesKHR(a) => self.images.get(&a.swapchain.raw()).copied().unwrap_or_default(),
            _ => return,
        };
        if self.stand_ins.contains_key(&format) {
            self.images.extend(call.created.iter().map(|made| (made.id, format)));
        }
    }

    fn texels(&self, image: Id, aspect: u32, planes: u8, body: &[u8]) -> Option<Vec<u8>> {
        let (own, aspect) = (self.images.get(&image)?, vk::ImageAspectFlags::from_bits_truncate(aspect));
        let texels = |format: &vk::Format| Format::of(*format)?.texels(aspect);
        let (from, to) = (texels(own)?, texels(self.stand_ins.get(own)?)?);
        let unfiltered = filter::undo(body, planes.into());
        let plain = unfiltered.as_deref().unwrap_or(body).chunks_exact(from.bytes as usize);
        Some(plain.flat_map(|texel| to.encode(from.values(texel))).collect())
    }
}
