//! Checks on every composed shader that need no device.

use std::mem::offset_of;

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::kernels::{Described, Kernel, Pairing, Source, Test};
use super::layout::{
    Bases, BuildParams, LoadParams, NearestParams, Plan, PublishParams, SearchParams, Searched, Status,
    Subtree, Tree, WorkItem,
};
use super::sampling::kernels::SampleKernel;
use super::sampling::layout::{Progress, SampleParams, Side};
use crate::geometry::lattice::Lattice;
use crate::geometry::period::Period;
use crate::job::probing::{PackedHit, Seeker};
use crate::job::sampling::{Ticket, Trial};
use crate::job::{BodyLabel, Shape, TableOffsets};
use crate::structure::{Grid, Node};
use crate::{ContactGeometry, ContactKind, Impact};

fn kernels() -> Vec<Kernel> {
    use Kernel::*;
    let mut kernels =
        vec![SortCount, SortScan, SortScatter, Gather, LeavesCut, LeavesList, Topology, FitPyramid];
    kernels.extend([FitBranches, ScanSum, ScanApply, Plan, OrderCount, OrderRefine, OrderScatter, OrderRank]);
    for source in
        [Source::Vertices, Source::Simplices, Source::Lattice, Source::Swept, Source::Solids, Source::Boxes]
    {
        kernels.extend([Bounds(source), Keys(source), FitLoad(source)]);
    }
    let mut pairings = vec![Pairing::Spheres, Pairing::PeriodicSpheres, Pairing::CallersBoxes];
    for shape in [Shape::Spheres, Shape::Boxes] {
        kernels.extend([FitCheck(shape), FitLeaves(shape)]);
        pairings.push(Pairing::Candidates(shape));
    }
    for switch in [false, true] {
        kernels.push(Nearest { are_cast: switch });
        kernels.extend(pairings.iter().map(|&pairing| Walk { pairing, filtered: switch }));
        for test in [Test::Exact, Test::Tally, Test::Bounds] {
            kernels.extend(ContactKind::ALL.map(|kind| Features { kind, rings: switch, test }));
        }
        kernels.push(Features { kind: ContactKind::EdgeFace, rings: switch, test: Test::Adjacent });
        kernels.extend(ContactKind::ALL[..4].iter().map(|&kind| Sweep { kind, rings: switch }));
    }
    let described =
        [Described::Spheres, Described::PeriodicSpheres, Described::Proximity, Described::Crossings];
    kernels.extend(described.map(Geometry));
    kernels.push(Labels);
    kernels.extend([Load, Publish, SolidGeometry, Impacts, ImpactGeometry]);
    use SampleKernel as S;
    kernels.extend(
        [
            S::Link,
            S::Crowding,
            S::Pick,
            S::Tickets,
            S::Draw,
            S::Offer,
            S::Win,
            S::Admit,
            S::Progress,
            S::Trial,
            S::Probe,
        ]
        .map(Sample),
    );
    kernels
}

/// Each shader's name and source.
fn shaders() -> impl Iterator<Item = (String, String)> {
    let name = |kernel| format!("{kernel:?}").replace(|letter: char| !letter.is_alphanumeric(), "_");
    kernels().into_iter().map(move |kernel| (name(kernel), kernel.source()))
}

fn validated(name: &str, source: &str) -> (naga::Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    let info = info.unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    (module, info)
}

/// As wgpu's Direct3D 12 backend translates a kernel for FXC. Its other options are naga's defaults.
fn hlsl_of(name: &str, module: &naga::Module, info: &ModuleInfo) -> String {
    let entry_point = (naga::ShaderStage::Compute, "main");
    let (module, info) = process_overrides(module, info, Some(entry_point), &Default::default()).expect(name);
    // Each class of register is numbered by itself, and the special constants follow the uniforms.
    let mut registers = [0; 3];
    let mut next = |space| {
        let class = match space {
            naga::AddressSpace::Storage { access } => {
                1 + usize::from(access.contains(naga::StorageAccess::STORE))
            }
            _ => 0,
        };
        registers[class] += 1;
        hlsl::BindTarget { register: registers[class] - 1, ..Default::default() }
    };
    let globals = module.global_variables.iter();
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V5_1,
        binding_map: globals.filter_map(|(_, global)| Some((global.binding?, next(global.space)))).collect(),
        special_constants_binding: Some(next(naga::AddressSpace::Uniform)),
        fake_missing_bindings: false,
        ..Default::default()
    };
    let (mut text, pipeline) = (String::new(), Default::default());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).expect(name);
    assert!(matches!(&written.entry_point_names[..], [Ok(entry)] if entry == "main"), "{name}");
    text
}

/// With `TANGENCY_SHADER_DIR` set this also saves the shaders there: as WGSL for Tint, and as HLSL for FXC.
#[test]
fn every_shader_is_valid_and_translates_to_spirv_msl_and_hlsl() {
    for (name, source) in shaders() {
        let (module, info) = validated(&name, &source);
        spv::write_vec(&module, &info, &spv::Options::default(), None).expect(&name);
        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, translated) = msl::write_string(&module, &info, &options, &Default::default()).expect(&name);
        assert!(translated.entry_point_names.iter().all(Result::is_ok), "{name}");
        let hlsl = hlsl_of(&name, &module, &info);

        if let Some(folder) = std::env::var_os("TANGENCY_SHADER_DIR") {
            let path = std::path::Path::new(&folder).join(name);
            std::fs::write(path.with_extension("wgsl"), source).unwrap();
            std::fs::write(path.with_extension("hlsl"), hlsl).unwrap();
        }
    }
}

#[test]
fn every_shader_file_is_part_of_a_checked_kernel() {
    let sources: Vec<_> = shaders().map(|(_, source)| source).collect();
    let mut paths = vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders")];
    while let Some(path) = paths.pop() {
        match std::fs::read_to_string(&path) {
            Ok(text) => assert!(sources.iter().any(|source| source.contains(&text)), "{}", path.display()),
            Err(_) => paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path())),
        }
    }
}

#[test]
fn no_kernel_binds_more_than_eight_storage_buffers() {
    for (name, source) in shaders() {
        let globals = validated(&name, &source).0.global_variables;
        let storage =
            globals.iter().filter(|(_, global)| matches!(global.space, naga::AddressSpace::Storage { .. }));
        assert!(storage.count() <= 8, "{name}");
    }
}

#[test]
fn wgsl_structs_are_laid_out_as_the_rust_ones() {
    let (module, _) = validated("progress", &Kernel::Sample(SampleKernel::Progress).source());
    let layout = |name: &str| {
        let (_, found) =
            module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name)).expect(name);
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
        let offsets = members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
        (offsets.collect::<Vec<_>>(), *span as usize)
    };
    macro_rules! compare {
        ($($name:ident { $($field:ident),* })*) => {$(
            let offsets = vec![$((stringify!($field), offset_of!($name, $field))),*];
            assert_eq!(layout(stringify!($name)), (offsets, size_of::<$name>()));
        )*};
    }
    compare! {
        Grid { lo, cell, hi, key_bits, knots, world_bits }
        Node { lo, link, hi, escape }
        Tree { grid, leaves_needed, leaf_count }
        TableOffsets { faces, segments, bodies, owners, ring_starts, has_rings, world_bits, filtered, spokes, wings, sides, has_neighbours, solids, layer }
        Lattice { scale, limit, padding }
        BodyLabel { layer, mask, shuns, world }
        Period { lo, hi, span }
        Bases { elements, ids, nodes, tree }
        BuildParams {
            at, base, lattice, count, feature, first, listed, leaf_size, leaf_capacity, samples, unsampled_bits, tiles,
            skin, lazy, is_new, may_spoil, step, ends, solids
        }
        SearchParams {
            at, period, queries, targets, first_rows, region, capacities, stop_above, most_targets, margin, box_margin,
            element_margin, work_capacity, walk, kind, query_feature, target_feature, world_starts, query_begin,
            query_end, target_begin, target_end, fan_out, slices, slice, round, gap_limit, ends, sweep_steps,
            resting_fraction, prunes, solids, first, query_labels, target_labels, device_width
        }
        Status {
            nodes_visited, pair_tests, flags, appended, borderline, long_rows, work, work_needed, queue_needed,
            escaped, spoilt, growth, trials, pruned, bad_vertex
        }
        Plan {
            work_groups, work_count, queue_groups, queue_count, pair_groups, pair_count, refine_groups, refined,
            bucket_blocks, unused
        }
        SampleParams {
            at, first_of, margin, capacities, stop_above, seed, hierarchy, bias, descent, has_heat, has_particles,
            sides, probe_tickets, probes_each, tickets, room, retests, slots, round, draws, ceiling, divisor,
            eagerness, first_id, id_count
        }
        Side { queries, targets, kind, reversed, feature, world_starts, looks_across }
        Progress { source_groups, sources, test_groups, first_untested, scan_blocks, trials, allowance, spent, draws, pool }
        Trial { key, excess, state }
        Ticket { chance, pairs, multiplier, side, leaf, first, steps }
        Searched { base, feature, world_starts }
        NearestParams {
            at, searched, capacities, stop_above, sets, solids, wanted, first, count, resumes, work_capacity
        }
        Subtree { seeker, place, node, limit }
        Seeker { origin, radius, way, other, reach, mask, world, kind, query }
        PackedHit { query, feature, distance, point, normal }
        LoadParams { first_word, stride, first_vertex, count }
        PublishParams { capacity, trees }
        Impact { time, safe_step, state }
        WorkItem { query, begin, end }
        ContactGeometry { normal, gap, along }
    }
}
