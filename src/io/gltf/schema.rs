//! The parts of glTF's JSON that give geometry. All else is skipped without being stored or checked.

use std::collections::BTreeMap;
use std::error::Error;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use struson::reader::{JsonReader, JsonStreamReader, ReaderSettings};

use crate::io::error::Fault;
use crate::io::text;

/// Each key or value takes far more memory parsed than written.
const MAX_VALUES: usize = 1 << 22;

/// A file may require the extensions that start with these, since they are read or change no geometry.
const HARMLESS_EXTENSIONS: [&str; 8] = [
    "EXT_mesh_gpu_instancing",
    "KHR_mesh_quantization",
    "EXT_lights_",
    "EXT_texture_",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_texture_",
    "MSFT_texture_",
];

#[derive(Deserialize)]
struct Versioned {
    asset: Asset,
}

#[derive(Default, Deserialize)]
struct Asset {
    version: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Root {
    asset: Asset,
    extensions_required: Vec<String>,
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub weights: Option<Vec<f64>>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: Option<Box<[f64; 3]>>,
    pub rotation: Option<Box<[f64; 4]>>,
    pub scale: Option<Box<[f64; 3]>>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: Attributes,
}

/// The accessor for each name.
pub(super) type Attributes = BTreeMap<String, usize>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<usize>,
    pub mode: Option<u32>,
    pub targets: Vec<Attributes>,
    pub extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: usize,
    pub component_type: u32,
    #[serde(default)]
    pub normalized: bool,
    pub count: usize,
    #[serde(rename = "type")]
    pub kind: String,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: usize,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparsePart {
    pub buffer_view: usize,
    #[serde(default)]
    pub byte_offset: usize,
    /// Only the indices have one.
    #[serde(default)]
    pub component_type: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Buffer {
    #[serde(default)]
    pub uri: String,
    pub byte_length: u64,
}

impl Root {
    pub fn parse(json: &str) -> Result<Self, Fault> {
        if json.bytes().filter(|byte| matches!(byte, b'{' | b':' | b',')).count() > MAX_VALUES {
            return Err(Fault::new(format!(
                "the JSON has more than the limit of {MAX_VALUES} keys and values"
            )));
        }
        let root: Self = deserialize(json).or_else(|fault| {
            // Version 1 has another schema, which is not the file's fault.
            deserialize(json).map_or(Ok(()), |Versioned { asset }| asset.check()).and(Err(fault))
        })?;
        root.asset.check()?;
        let is_harmless = |name: &&String| HARMLESS_EXTENSIONS.iter().any(|start| name.starts_with(start));
        root.extensions_required
            .iter()
            .find(|name| !is_harmless(name))
            .map_or(Ok(()), |name| Err(unsupported(name)))?;
        Ok(root)
    }
}

fn deserialize<T: DeserializeOwned>(json: &str) -> Result<T, Fault> {
    let settings =
        ReaderSettings { track_path: false, restrict_number_values: false, ..ReaderSettings::default() };
    let mut reader = JsonStreamReader::new_custom(json.as_bytes(), settings);
    let invalid =
        |error: &dyn Error| Fault::new(format!("not valid glTF: {}", text::shortened(&error.to_string())));
    let value = reader.deserialize_next().map_err(|error| {
        let line = reader.current_position(false).line_pos.map_or(0, |position| position.line as usize);
        invalid(&error).on_line(line + 1)
    })?;
    reader.consume_trailing_whitespace().map_err(|error| invalid(&error))?;
    Ok(value)
}

impl Asset {
    fn check(&self) -> Result<(), Fault> {
        match self.version.split('.').next() {
            Some("2") => Ok(()),
            Some("") => Err(Fault::new("not valid glTF: it has no asset.version")),
            _ => Err(old_version(&text::excerpt(&self.version))),
        }
    }
}

pub(super) fn old_version(version: &str) -> Fault {
    Fault::new(format!("glTF {version} is not read: convert it to version 2 with gltf-pipeline"))
}

pub(super) fn unsupported(extension: &str) -> Fault {
    Fault::new(format!(
        "the file needs {}, which is not read: open it in Blender, and export it without compression",
        text::excerpt(extension)
    ))
}

/// An item that the file names by its index.
pub(super) fn item<'a, T>(items: &'a [T], index: usize, name: &str) -> Result<&'a T, Fault> {
    let count = items.len();
    items
        .get(index)
        .ok_or_else(|| Fault::new(format!("{name} {index} is out of range, since the file has {count}")))
}
