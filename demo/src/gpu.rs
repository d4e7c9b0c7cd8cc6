//! Opens the graphics API and a device.

use crate::{Result, options::Options};

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

pub fn instance_descriptor(options: &Options) -> wgpu::InstanceDescriptor {
    wgpu::InstanceDescriptor {
        backends: options.backend.into(),
        // DEBUG passes labels to the driver. The default flags of a debug build would also load validation layers.
        flags: wgpu::InstanceFlags::DEBUG,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    }
}

impl Gpu {
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>, options: &Options) -> Result<Self> {
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))
            .map_err(|error| format!("no {} device is available: {error}", options.backend))?;
        let name = adapter.get_info().name;

        let required_limits = wgpu::Limits::downlevel_defaults().using_resolution(adapter.limits());
        let longest_side = required_limits.max_texture_dimension_2d;
        if options.size.width.max(options.size.height) > longest_side {
            return Err(format!("--size is too large: {name} allows sides up to {longest_side}").into());
        }

        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("demo device"),
            required_limits,
            default_queue: wgpu::QueueDescriptor { label: Some("demo queue") },
            // Small memory blocks keep captures small.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))
        .map_err(|error| format!("cannot open {name}: {error}"))?;
        Ok(Self { adapter, device, queue })
    }

    pub fn wait_until_idle(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }
}
