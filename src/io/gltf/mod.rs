//! glTF 2.0 and GLB. The default scene, at rest, becomes one body.

mod accessors;
mod buffers;
mod meshes;
mod nodes;
mod schema;

use std::path::Path;

use glam::DMat4;

use super::decode;
use super::error::Fault;
use super::expansion::Budget;
use super::input_file::InputFile;
use super::origin::Origin;
use crate::bodies::BodyData;
use accessors::Accessors;
use buffers::Buffers;
use meshes::{Builder, Pose};
use nodes::Tree;
use schema::{Root, item};

pub(super) fn read(origin: &Origin, file: InputFile, path: &Path) -> Result<BodyData, Fault> {
    let (bytes, stored) = file.bytes_and_stored_size()?;
    let (json, chunk) = if bytes.starts_with(b"glTF") { split_glb(&bytes)? } else { (&bytes[..], None) };
    let json = decode::bytes(json)?;
    // Some exporters pad the chunk with NULs.
    let root = &Root::parse(json.trim_end_matches('\0'))?;
    let buffers = Buffers::new(&root.buffers, chunk, path, Budget::new(stored));
    let mut builder = Builder { origin, accessors: Accessors { root, buffers }, body: BodyData::default() };

    let tree = Tree::new(root)?;
    for &node in &tree.shown {
        add_node(&mut builder, &tree, node).map_err(|fault| fault.within(format_args!("node {node}")))?;
    }
    // A library of meshes has no nodes to place them.
    for mesh in root.meshes.iter().filter(|_| root.nodes.is_empty()) {
        builder
            .add(mesh, &Pose { transform: DMat4::IDENTITY, morph_weights: &mesh.weights, joints: None })?;
    }
    if builder.body.positions.is_empty() {
        return Err(Fault::new("the scene holds no vertex"));
    }
    Ok(builder.body)
}

fn add_node(builder: &mut Builder<'_>, tree: &Tree, index: usize) -> Result<(), Fault> {
    let (root, accessors) = (builder.accessors.root, &mut builder.accessors);
    let node = &root.nodes[index];
    let Some(mesh) = node.mesh.map(|mesh| item(&root.meshes, mesh, "mesh")).transpose()? else {
        return Ok(());
    };
    let joints = node
        .skin
        .map(|skin| tree.joint_transforms(item(&root.skins, skin, "skin")?, accessors))
        .transpose()?;
    let copies = match &node.extensions.instancing {
        Some(instancing) => nodes::instances(&instancing.attributes, accessors)?,
        None => vec![DMat4::IDENTITY],
    };
    let (morph_weights, joints) = (node.weights.as_ref().unwrap_or(&mesh.weights), joints.as_deref());
    let pose = |copy| Pose { transform: tree.transforms[index] * copy, morph_weights, joints };
    copies.into_iter().try_for_each(|copy: DMat4| builder.add(mesh, &pose(copy)))
}

/// The JSON chunk, and any binary one.
fn split_glb(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    let short =
        || Fault::new(format!("the file is cut short: it promises more than its {} bytes", file.len()));
    let word = |bytes: &mut &[u8]| {
        let word = bytes.split_off(..4).and_then(<[u8]>::first_chunk);
        word.map(|&word| u32::from_le_bytes(word) as usize).ok_or_else(short)
    };
    let mut rest = &file[4..];
    let (version, len) = (word(&mut rest)?, word(&mut rest)?);
    if version != 2 {
        return Err(schema::old_version(&version.to_string()));
    }
    rest = file.get(file.len() - rest.len()..len).ok_or_else(short)?;
    let (mut json, mut binary) = (None, None);
    while !rest.is_empty() {
        let (len, kind) = (word(&mut rest)?, rest.split_off(..4).ok_or_else(short)?);
        let chunk = rest.split_off(..len).ok_or_else(short)?;
        match kind {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
    }
    Ok((json.ok_or_else(|| Fault::new("the file has no JSON chunk"))?, binary))
}
