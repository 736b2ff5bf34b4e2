//! A recording's commands. They are encoded once it is whole, so that its new kernels can be compiled side by side.

use super::bind_groups::{BindGroups, Binding};
use super::device::Device;
use super::timestamps::{Timer, Timing};
use crate::gpu::kernels::Kernel;
use crate::types::{Result, Stage};

/// A buffer, and an offset in bytes.
pub(super) type Place = (wgpu::Buffer, u64);

pub(super) enum Command {
    /// So many bytes, or all that follow.
    Clear(Place, Option<u64>),
    Copy {
        from: Place,
        to: Place,
        size: u64,
    },
    Dispatch {
        kernel: Kernel,
        stage: Stage,
        workgroups: Workgroups,
        bindings: Vec<Binding>,
    },
    /// What follows goes into a new command buffer.
    EndSubmit,
}

pub(super) enum Workgroups {
    Direct([u32; 2]),
    Indirect(Place),
}

/// Returns the command buffers that are to be submitted before `encoder`.
pub(super) fn encode(
    commands: Vec<Command>,
    device: &Device,
    encoder: &mut wgpu::CommandEncoder,
    bind_groups: &mut BindGroups,
    timer: &mut Timer,
) -> Result<Vec<wgpu::CommandBuffer>> {
    let pipelines = device.pipelines(commands.iter().filter_map(|command| match command {
        Command::Dispatch { kernel, .. } => Some(*kernel),
        _ => None,
    }))?;
    // The encoder is locked until the pass is dropped.
    let (mut earlier, mut open) = (Vec::new(), None::<(Stage, wgpu::ComputePass<'static>)>);
    for command in commands {
        open.take_if(|(own, _)| {
            timer.timing == Timing::Kernels
                || !matches!(&command, Command::Dispatch { stage, .. } if stage == own)
        });
        match command {
            Command::Clear((buffer, offset), size) => encoder.clear_buffer(&buffer, offset, size),
            Command::Copy { from, to, size } => {
                encoder.copy_buffer_to_buffer(&from.0, from.1, &to.0, to.1, size)
            }
            Command::Dispatch { kernel, stage, workgroups, bindings } => {
                let (_, pass) = open.get_or_insert_with(|| {
                    let timestamp_writes = timer.time_pass(device, stage, kernel);
                    let descriptor =
                        wgpu::ComputePassDescriptor { label: Some(stage.name()), timestamp_writes };
                    (stage, encoder.begin_compute_pass(&descriptor).forget_lifetime())
                });
                pass.set_pipeline(&pipelines[&kernel]);
                pass.set_bind_group(0, bind_groups.get(device, kernel, &pipelines[&kernel], bindings), &[]);
                match workgroups {
                    Workgroups::Direct([width, height]) => pass.dispatch_workgroups(width, height, 1),
                    Workgroups::Indirect((buffer, offset)) => {
                        pass.dispatch_workgroups_indirect(&buffer, offset)
                    }
                }
            }
            Command::EndSubmit => {
                timer.resolve(device, encoder);
                earlier.push(std::mem::replace(encoder, device.encoder()).finish());
            }
        }
    }
    drop(open);
    timer.resolve(device, encoder);
    Ok(earlier)
}
