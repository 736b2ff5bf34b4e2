//! The tree of nodes, and where it puts each mesh.

use glam::{DMat4, DQuat, DVec3, DVec4};

use super::accessors::Accessors;
use super::schema::{Attributes, Node, Root, Skin, item};
use crate::io::error::{Fault, filled, push};

pub(super) struct Tree {
    /// From each node's frame to the scene's.
    pub transforms: Vec<DMat4>,
    /// The nodes of the default scene, depth first. In a file without scenes, all nodes.
    pub shown: Vec<usize>,
}

impl Tree {
    pub fn new(root: &Root) -> Result<Self, Fault> {
        let nodes = &root.nodes;
        let mut is_child = filled(false, nodes.len())?;
        for &child in nodes.iter().flat_map(|node| &node.children) {
            item(nodes, child, "node")?;
            is_child[child] = true;
        }
        let tops: Vec<_> = (0..nodes.len()).filter(|&node| !is_child[node]).collect();
        let all = depth_first(nodes, &tops)?;
        if all.len() < nodes.len() {
            return Err(Fault::new("the nodes form a cycle"));
        }
        let mut transforms = filled(DMat4::IDENTITY, nodes.len())?;
        for &node in &all {
            let own = transforms[node] * local_transform(&nodes[node]);
            nodes[node].children.iter().chain([&node]).for_each(|&node| transforms[node] = own);
        }
        let shown = match root.scene.or((!root.scenes.is_empty()).then_some(0)) {
            Some(scene) => depth_first(nodes, &item(&root.scenes, scene, "scene")?.nodes)?,
            None => all,
        };
        Ok(Self { transforms, shown })
    }

    /// For each joint, from the frame in which the mesh was bound to the scene's.
    pub fn joint_transforms(&self, skin: &Skin, accessors: &mut Accessors<'_>) -> Result<Vec<DMat4>, Fault> {
        accessors.buffers.spend(skin.joints.len() * size_of::<DMat4>())?;
        let inverses = skin.inverse_bind_matrices.map(|accessor| accessors.read(accessor)).transpose()?;
        let mut transforms = Vec::new();
        for (joint, &node) in skin.joints.iter().enumerate() {
            let inverse = inverses.as_ref().map(|all| item(all, joint, "inverse bind matrix")).transpose()?;
            let inverse = inverse.map_or(DMat4::IDENTITY, DMat4::from_cols_array);
            push(&mut transforms, *item(&self.transforms, node, "node")? * inverse)?;
        }
        Ok(transforms)
    }
}

/// The transforms that `EXT_mesh_gpu_instancing` gives a node's copies, within its own frame.
pub(super) fn instances(attributes: &Attributes, accessors: &mut Accessors<'_>) -> Result<Vec<DMat4>, Fault> {
    let translations = attributes.get("TRANSLATION").map(|&index| accessors.read(index)).transpose()?;
    let rotations = attributes.get("ROTATION").map(|&index| accessors.read(index)).transpose()?;
    let scales = attributes.get("SCALE").map(|&index| accessors.read(index)).transpose()?;
    let counts = [
        translations.as_ref().map(Vec::len),
        rotations.as_ref().map(Vec::len),
        scales.as_ref().map(Vec::len),
    ];
    let count = counts.into_iter().flatten().max().unwrap_or(1);
    if counts.into_iter().flatten().any(|own| own != count) {
        return Err(Fault::new("the instances' translations, rotations and scales differ in number"));
    }
    accessors.buffers.spend(count * size_of::<DMat4>())?;
    let mut transforms = Vec::new();
    for at in 0..count {
        let [translation, scale] = [&translations, &scales].map(|all| all.as_ref().map(|all| &all[at]));
        push(&mut transforms, compose(translation, rotations.as_ref().map(|all| &all[at]), scale))?;
    }
    Ok(transforms)
}

/// No node may be reached twice, which also keeps the walk linear.
fn depth_first(nodes: &[Node], tops: &[usize]) -> Result<Vec<usize>, Fault> {
    let (mut order, mut is_seen) = (Vec::new(), filled(false, nodes.len())?);
    let mut stack: Vec<_> = tops.iter().rev().copied().collect();
    while let Some(node) = stack.pop() {
        stack.extend(item(nodes, node, "node")?.children.iter().rev());
        if std::mem::replace(&mut is_seen[node], true) {
            return Err(Fault::new(format!("node {node} is reached twice: the nodes must form a tree")));
        }
        push(&mut order, node)?;
    }
    Ok(order)
}

fn local_transform(node: &Node) -> DMat4 {
    match &node.matrix {
        Some(matrix) => DMat4::from_cols_array(matrix),
        None => compose(node.translation.as_deref(), node.rotation.as_deref(), node.scale.as_deref()),
    }
}

fn compose(translation: Option<&[f64; 3]>, rotation: Option<&[f64; 4]>, scale: Option<&[f64; 3]>) -> DMat4 {
    // Files round their quaternions, which would then scale.
    let rotation = rotation.and_then(|&rotation| DVec4::from(rotation).try_normalize());
    DMat4::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, |&scale| scale.into()),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(DVec3::ZERO, |&translation| translation.into()),
    )
}
