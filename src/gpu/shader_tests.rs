//! Checks on every composed shader that need no device.

use std::mem::offset_of;

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::kernels;
use super::layout::{BuildParams, Plan, SearchParams, Status, Tree, WorkItem};
use crate::ContactGeometry;
use crate::query::Shape;
use crate::structure::{Grid, Node};

/// Each shader's name and source.
fn shaders() -> Vec<(String, String)> {
    let mut shaders = Vec::new();
    for kernel in kernels::ALL {
        for shape in [Shape::Spheres, Shape::Boxes].into_iter().filter(|&shape| kernel.serves(shape)) {
            let suffix = kernel.variant(shape).map(|shape| format!("_{shape:?}").to_lowercase());
            shaders.push((format!("{}{}", kernel.name, suffix.unwrap_or_default()), kernel.source(shape)));
        }
    }
    shaders.dedup();
    shaders
}

fn validated(name: &str, source: &str) -> (naga::Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    let info = info.unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    (module, info)
}

/// With `TANGENCY_SHADER_DIR` set this also saves the shaders there, for Tint.
#[test]
fn every_shader_is_valid_and_translates_to_spirv_msl_and_hlsl() {
    for (name, source) in shaders() {
        let (module, info) = validated(&name, &source);
        spv::write_vec(&module, &info, &spv::Options::default(), None).expect(&name);
        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, translated) = msl::write_string(&module, &info, &options, &Default::default()).expect(&name);
        assert!(translated.entry_point_names.iter().all(Result::is_ok), "{name}");
        let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), Default::default());
        hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).expect(&name);

        if let Some(folder) = std::env::var_os("TANGENCY_SHADER_DIR") {
            std::fs::write(std::path::Path::new(&folder).join(name + ".wgsl"), source).unwrap();
        }
    }
}

#[test]
fn the_walk_leaves_two_storage_bindings_for_filters() {
    let (module, _) = validated("walk", &kernels::WALK.source(Shape::Spheres));
    let is_storage =
        |(_, global): &(_, &naga::GlobalVariable)| matches!(global.space, naga::AddressSpace::Storage { .. });
    assert_eq!(module.global_variables.iter().filter(is_storage).count(), 6);
}

#[test]
fn wgsl_structs_are_laid_out_as_the_rust_ones() {
    let (module, _) = validated("plan", &kernels::PLAN.source(Shape::Spheres));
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
        Grid { lo, cell, hi, key_bits, knots }
        Node { lo, link, hi, escape }
        Tree { grid, element_base, node_base, leaves_needed, leaf_count }
        BuildParams { tree, count, element_base, node_base, leaf_size, leaf_capacity, samples, unsampled_bits, tiles, step }
        SearchParams {
            target_tree, target_count, query_begin, query_end, target_begin, target_end, margin, box_margin,
            fan_out, work_capacity, pair_capacity, stop_above, round
        }
        Status { flags, pairs, borderline, long_rows, work, nodes_visited, pair_tests }
        Plan { work_groups, work_count, pair_groups, pair_count, refine_groups, refined, bucket_blocks, unused }
        WorkItem { query, begin, end }
        ContactGeometry { normal, gap, along }
    }
}
