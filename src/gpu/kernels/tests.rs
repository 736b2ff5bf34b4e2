//! Checks on every composed shader that need no device.

use std::collections::{BTreeMap, HashSet};
use std::mem::offset_of;
use std::path::Path;

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::Kernel;
use super::shader::{SHADERS, text};
use crate::geometry::lattice::Lattice;
use crate::gpu::broadphase::pair_cache::layout::{CacheParams, CacheState, FastPrimitive};
use crate::gpu::layout::{
    Bases, BuildParams, BvhHeader, BvhParams, CastLoadParams, CastParams, CastTarget, LoadParams, Plan,
    PublishParams, SearchParams, Status, Subtree, WorkItem,
};
use crate::gpu::resident::history::HistoryParams;
use crate::gpu::resident::limit::LimitParams;
use crate::gpu::resident::solids::SolidParams;
use crate::gpu::sampling::pairs::layout::{Progress, SampleParams, Side};
use crate::gpu::winding::{WindingParams, WindingState};
use crate::job::bvh::{Grid, Node};
use crate::job::cast::{PackedHit, QueryShape};
use crate::job::sampling::pairs::{LeafSample, PairSample};
use crate::job::winding::WindingPoint;
use crate::job::{BodyLabel, TableOffsets};
use crate::types::{ContactGeometry, Impact};

/// Each shader's name and source.
fn shaders() -> impl Iterator<Item = (String, String)> {
    Kernel::all().into_iter().map(|kernel| (kernel.name().replace(' ', "_"), kernel.source()))
}

/// The files that callers put before their own shaders.
const FOR_CALLERS: [&str; 3] = ["shared/contacts", "shared/topology", "shared/hits"];
const CALLER: &str = "
@group(0) @binding(0) var<storage, read_write> tangency_topology: TangencyTopology;
@compute @workgroup_size(1)
fn main() {
    tangency_topology.vertex_count = tangency_vertices(tangency_pair(vec2(tangency_topology.face_count))).b.z;
}";

fn callers_shader() -> (String, String) {
    ("Caller".into(), FOR_CALLERS.map(text).concat() + CALLER)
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

/// As `scripts/registers.c` reads them.
fn binding_letters(module: &naga::Module) -> String {
    let letter = |space| if space == naga::AddressSpace::Uniform { 'u' } else { 's' };
    let globals = module.global_variables.iter();
    let letters = globals.filter_map(|(_, global)| Some((global.binding?.binding, letter(global.space))));
    letters.collect::<BTreeMap<_, _>>().into_values().collect()
}

/// With `TANGENCY_SHADER_DIR` set this also saves the shaders there: as WGSL for Tint, as HLSL for FXC, and as SPIR-V for RADV.
#[test]
fn every_shader_is_valid_and_translates_to_spirv_msl_and_hlsl() {
    for (name, source) in shaders().chain([callers_shader()]) {
        let (module, info) = validated(&name, &source);
        // As wgpu has it for RADV.
        let zero_initialize_workgroup_memory = spv::ZeroInitializeWorkgroupMemoryMode::Native;
        let options = spv::Options { zero_initialize_workgroup_memory, ..Default::default() };
        let spirv = spv::write_vec(&module, &info, &options, None).expect(&name);
        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, translated) = msl::write_string(&module, &info, &options, &Default::default()).expect(&name);
        assert!(translated.entry_point_names.iter().all(Result::is_ok), "{name}");
        let hlsl = hlsl_of(&name, &module, &info);

        if let Some(folder) = std::env::var_os("TANGENCY_SHADER_DIR") {
            let path = Path::new(&folder).join(name);
            std::fs::write(path.with_extension("wgsl"), source).unwrap();
            std::fs::write(path.with_extension("hlsl"), hlsl).unwrap();
            std::fs::write(path.with_extension("spv"), bytemuck::cast_slice(&spirv)).unwrap();
            std::fs::write(path.with_extension("bindings"), binding_letters(&module)).unwrap();
        }
    }
}

#[test]
fn every_shader_file_is_part_of_a_checked_kernel() {
    let files = Kernel::all().into_iter().flat_map(|kernel| kernel.shader().files());
    let used: HashSet<_> = files.chain(FOR_CALLERS.map(String::from)).collect();
    let mut folders = vec![&SHADERS];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for path in folder.files().map(|file| file.path().with_extension("")) {
            assert!(used.iter().any(|file| path == Path::new(file)), "{}", path.display());
        }
    }
}

#[test]
fn kernels_have_names_of_their_own() {
    assert_eq!(shaders().map(|(name, _)| name).collect::<HashSet<_>>().len(), Kernel::all().len());
}

/// The functions that a file calls, and the types and constants that it names.
fn names_used(file: &str) -> HashSet<&'static str> {
    let code = text(file).lines().filter_map(|line| line.split("//").next());
    let tokens =
        code.flat_map(|line| line.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    let globals = tokens.filter(|token| token.ends_with('(') || token.starts_with(char::is_uppercase));
    globals.map(|token| token.trim_end_matches(|letter: char| !letter.is_alphanumeric())).collect()
}

fn names_declared(file: &str) -> impl Iterator<Item = &'static str> {
    let declarations = text(file).lines().filter_map(|line| line.split_once(' '));
    let named = declarations.filter(|(keyword, _)| ["fn", "struct", "alias", "const"].contains(keyword));
    named.filter_map(|(_, rest)| rest.split(['(', ':', ' ']).next())
}

#[test]
fn each_shader_file_imports_what_it_uses() {
    let mut faults = HashSet::new();
    for shader in Kernel::all().into_iter().map(Kernel::shader) {
        let files = shader.files();
        for file in &files {
            let (used, imports) = (names_used(file), shader.imports(file));
            // The first is the kernel's own file, which lends its declarations to those that it imports.
            for other in files[1..].iter().filter(|other| *other != file && !imports.contains(other)) {
                let missing = names_declared(other).find(|name| used.contains(name));
                faults.extend(missing.map(|name| format!("{file} uses {name}, and does not import {other}")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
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
    let modules = [
        Kernel::SampleProgress,
        Kernel::CacheFastList,
        Kernel::WindingLocate,
        Kernel::LimitVertices,
        Kernel::SolidExits,
        Kernel::Previous { surface: false },
    ]
    .map(|kernel| validated(&kernel.name(), &kernel.source()).0);
    let layout = |name: &str| {
        let (_, found) = modules
            .iter()
            .flat_map(|module| module.types.iter())
            .find(|(_, found)| found.name.as_deref() == Some(name))
            .expect(name);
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
        Grid { lo, cell, hi, key_bits, breakpoints, world_bits }
        Node { lo, link, hi, escape }
        BvhHeader { grid, leaves_needed, leaf_count }
        TableOffsets { faces, segments, labels, owners, exclusion_starts, has_exclusions, world_bits, filtered, vertex_edges, edge_faces, face_edges, has_neighbours, obbs, layer, repeats, stencils, label_bodies, incident_faces, incident_edges }
        Lattice { scale, limit, padding }
        BodyLabel { layer, mask, excluded_body, world }
        Bases { primitives, ids, nodes, bvh }
        BvhParams {
            base, count, feature, first, listed, leaf_capacity, samples, unsampled_bits, first_place, first_row,
            first_breakpoint
        }
        BuildParams { at, lattice, bvhs, bvh_count, leaf_size, sort_tile, key_bits, skin, lazy, is_new, max_growth, step, starts, ends, obbs, rebuilds_if }
        SearchParams {
            at, queries, targets, first_rows, region, capacities, stop_above, max_targets, margin, aabb_margin,
            primitive_margin, work_capacity, traversal, kind, query_feature, target_feature, world_starts, query_begin,
            query_end, target_begin, target_end, fan_out, slices, slice, round, gap_limit, ends, sweep_steps,
            resting_fraction, prunes, obbs, first, query_labels, target_labels, device_width, unrecorded,
            draw_count, salt, doubtful_capacity, crease_slope, is_requeued, first_draw, is_framed
        }
        Status {
            nodes_visited, pair_tests, flags, appended, borderline, long_rows, work, work_needed, queue_needed,
            escaped, degraded, growth, pair_samples, pruned, bad_vertex, predicates, pairs_reused, solid_points, fast_vertices, fast_primitives
        }
        Plan {
            work_groups, work_count, queue_groups, queue_count, pair_groups, pair_count, refine_groups, refined,
            bucket_blocks, skin
        }
        CacheParams {
            at, queries, targets, strain, inverse_strain, margin, primitive_margin, skin, max_skin, has_list, freedom,
            vertex_count, ends, max_fast, capacity, traversed, is_reversed, kind, query_feature, target_feature, world_starts,
            query_list, target_list, first, listed, count
        }
        CacheState {
            groups, count, gradient, inverse, strain_at_fill, inverse_strain_at_fill, rotation, translations, centre,
            min_stretch, margin, allowance, is_filled, queries, spent, max_fast_vertices, min_swept_fast, size, speed,
            steps_seen, skin, skin_cut, pause, paused_for
        }
        FastPrimitive { lo, id, hi }
        SampleParams {
            at, first_of, margin, capacities, stop_above, seed, hierarchy, bias, descent, has_heat, has_particles,
            sides, probe_leaf_samples, probes_each, leaf_samples, search_budget, retests, slots, round, draws, ceiling, divisor,
            eagerness, first_id, id_count
        }
        Side { queries, targets, kind, reversed, feature, world_starts, looks_across }
        Progress { source_groups, sources, test_groups, first_untested, scan_blocks, pair_samples, quota, spent, draws, pool }
        PairSample { key, excess, state }
        LeafSample { chance, pairs, multiplier, side, leaf, first, steps }
        CastTarget { base, feature, world_starts }
        CastParams {
            at, targets, capacities, stop_above, sets, obbs, mode, first, resumed_items, new_items, work_capacity, wanted,
            resumes, first_query, slots, has_fallback
        }
        CastLoadParams { first_word, stride, count, first_query, is_cast, is_unit, world, mask, reach, is_sorted, step }
        SolidParams { at, margin, vertex_count, capacity, point_capacity, meshes, bounds, pushes, links, edge_count, round, traversed }
        Subtree { query_shape, place, node, limit }
        QueryShape { origin, radius, direction, other, reach, mask, world, kind, query }
        PackedHit { query, feature, distance, point, normal, barycentric }
        WindingParams { at, bvh, level_starts, capacities, stop_above, triangles, level, first, count, retries }
        WindingPoint { position, solid }
        WindingState { next, sum, error, progress }
        LoadParams { valid, first_words, strides, first_vertex, count, ends, max_radius }
        LimitParams { at, margin, ends, sweep_steps, resting_fraction, vertex_count, round, rounds }
        PublishParams { capacity, traversed, has_safe_step, queries }
        HistoryParams { at, stride, normal_words }
        Impact { time, safe_step, state }
        WorkItem { query, begin, end }
        ContactGeometry { normal, gap, barycentric }
    }
}
