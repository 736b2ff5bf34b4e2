//! glTF and GLB.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tangency::io::{Reader, read_body};
use tangency::{BodyData, BodyKind};

use crate::meshes::{POSITIONS, TRIANGLES, assert_flap};
use crate::{assert_refused, read};

const OUTSIDE: &str = "only files in the glTF file's own folder";

pub struct Model {
    json: Value,
    buffer: Vec<u8>,
}

impl Model {
    pub fn flap() -> Self {
        let json = json!({
            "asset": {"version": "2.0", "generator": "a flap"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut model = Self { json, buffer: Vec::new() };
        model.floats("VEC3", 5, POSITIONS.as_flattened());
        model.accessor(
            "SCALAR",
            5123,
            9,
            TRIANGLES.as_flattened().iter().flat_map(|&index| [index as u8, 0]),
        );
        model
    }

    /// Adds an accessor with a view of its own, and returns the index of both.
    fn accessor(
        &mut self,
        kind: &str,
        component: u32,
        count: usize,
        bytes: impl IntoIterator<Item = u8>,
    ) -> usize {
        let (start, index) = (self.buffer.len(), self.json["accessors"].as_array().unwrap().len());
        self.buffer.extend(bytes);
        let view = json!({"buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start});
        let accessor = json!({"bufferView": index, "componentType": component, "count": count, "type": kind});
        self.json["bufferViews"].as_array_mut().unwrap().push(view);
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        index
    }

    fn floats(&mut self, kind: &str, count: usize, values: &[f32]) -> usize {
        self.accessor(kind, 5126, count, values.iter().flat_map(|value| value.to_le_bytes()))
    }

    fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        self.json.pointer_mut(parent).unwrap()[key] = value;
        self
    }

    fn with_uri(&self, uri: Option<&str>) -> Value {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        uri.into_iter().for_each(|uri| json["buffers"][0]["uri"] = uri.into());
        json
    }

    pub fn embedded(&self) -> Value {
        self.with_uri(Some(&format!(
            "data:application/octet-stream;base64,{}",
            BASE64_STANDARD.encode(&self.buffer)
        )))
    }

    fn glb(&self) -> Vec<u8> {
        let len = |len: usize| (len as u32).to_le_bytes();
        let json = self.with_uri(None).to_string() + "\0\0";
        let chunks =
            [&len(json.len())[..], b"JSON", json.as_bytes(), &len(self.buffer.len()), b"BIN\0", &self.buffer]
                .concat();
        [b"glTF\x02\0\0\0", &len(12 + chunks.len())[..], &chunks].concat()
    }

    #[track_caller]
    fn body(&self) -> BodyData {
        read("a.glb", self.glb()).unwrap()
    }
}

fn instanced() -> Model {
    let mut model = Model::flap();
    let attributes = json!({
        "TRANSLATION": model.floats("VEC3", 2, &[0.0, 0.0, 0.0, 10.0, 0.0, 0.0]),
        "ROTATION": model.floats("VEC4", 2, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0]),
        "SCALE": model.floats("VEC3", 2, &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]),
    });
    let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    let model =
        model.with("/nodes", json!([{"mesh": 0, "translation": [0, 0, 1], "extensions": extensions}]));
    model.with("/extensionsRequired", json!(["EXT_mesh_gpu_instancing", "KHR_texture_basisu"]))
}

/// Its one morph target is sparse, and lifts the last vertex by 4 at full weight.
fn morphed() -> Model {
    let mut model = Model::flap();
    let (indices, values) =
        (model.accessor("SCALAR", 5121, 1, [4]), model.floats("VEC3", 1, &[0.0, 0.0, 4.0]));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    model.json["accessors"][values] =
        json!({"componentType": 5126, "count": 5, "type": "VEC3", "sparse": sparse});
    model
        .with("/meshes/0/primitives/0/targets", json!([{"POSITION": values}]))
        .with("/meshes/0/weights", json!([0.5]))
}

/// The last vertex hangs half on a joint that has moved by 6 since it was bound.
fn skinned() -> Model {
    let mut model = Model::flap();
    let joints = model.accessor("VEC4", 5121, 5, [0, 1, 0, 0].repeat(5));
    let weights =
        model.floats("VEC4", 5, &[[1.0, 0.0, 0.0, 0.0].repeat(4), vec![0.5, 0.5, 0.0, 0.0]].concat());
    let shift = |x: f32| tangency::glam::Mat4::from_translation([x, 0.0, 0.0].into()).to_cols_array();
    let inverses = model.floats("MAT4", 2, [shift(0.0), shift(-1.0)].as_flattened());
    model
        .with(
            "/meshes/0/primitives/0/attributes",
            json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights}),
        )
        .with("/skins", json!([{"joints": [1, 2], "inverseBindMatrices": inverses}]))
        .with(
            "/nodes",
            json!([{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"children": [2]}, {"matrix": shift(7.0)}]),
        )
}

pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let models = [Model::flap(), instanced(), morphed(), skinned()];
    models
        .iter()
        .flat_map(|model| [("a.glb", model.glb()), ("a.gltf", model.embedded().to_string().into())])
        .collect()
}

#[test]
fn a_buffer_may_be_a_chunk_embedded_or_a_file_under_the_folder() {
    let (model, folder) = (Model::flap(), tempfile::tempdir().unwrap());
    assert_flap("a.glb", model.glb());
    assert_flap("a.gltf", model.embedded().to_string());
    std::fs::create_dir(folder.path().join("data")).unwrap();
    std::fs::write(folder.path().join("data/the flap.bin"), &model.buffer).unwrap();
    for uri in ["data/the%20flap.bin", "./data/the flap.bin", "data\\the flap.bin"] {
        std::fs::write(folder.path().join("a.gltf"), model.with_uri(Some(uri)).to_string()).unwrap();
        assert_eq!(read_body(folder.path().join("a.gltf")).unwrap(), model.body(), "{uri}");
    }
}

#[test]
fn no_uri_leads_out_of_the_folder() {
    let (model, outer) = (Model::flap(), tempfile::tempdir().unwrap());
    let (folder, other) = (outer.path().join("model"), outer.path().join("other.bin"));
    std::fs::create_dir_all(folder.join("data")).unwrap();
    std::fs::write(&other, &model.buffer).unwrap();
    let refusal = |uri: &str| {
        std::fs::write(folder.join("a.gltf"), model.with_uri(Some(uri)).to_string()).unwrap();
        read_body(folder.join("a.gltf")).expect_err(uri).to_string()
    };
    let absolute = other.to_str().unwrap();
    for uri in [
        "../other.bin",
        "../absent.bin",
        "%2e%2e%2Fother.bin",
        "..\\other.bin",
        "data/../../other.bin",
        absolute,
        &format!("file://{absolute}"),
    ] {
        assert!(refusal(uri).contains(OUTSIDE), "{uri}");
    }
    assert!(
        refusal("data").contains("not an ordinary file") && refusal("absent.bin").contains("\"absent.bin\"")
    );
    #[cfg(unix)]
    for (link, target, uri) in [("link.bin", &*other, "link.bin"), ("up", outer.path(), "up/other.bin")] {
        std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
        assert!(refusal(uri).contains(OUTSIDE), "{uri}");
    }
}

#[test]
fn transforms_nest_and_each_instance_is_a_copy() {
    let nodes = json!([
        {"mesh": 0, "translation": [100, 0, 0]},
        {"children": [3, 2], "translation": [0, 0, 5], "rotation": [0, 0, 0.707, 0.707], "scale": [2, 1, 1]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 3, 0, 0, 1]},
        {"mesh": 0},
    ]);
    let model = Model::flap().with("/nodes", nodes).with("/scenes", json!([{"nodes": [0]}, {"nodes": [1]}]));
    let model = model.with("/scene", json!(1));
    let body = model.body();
    assert_eq!((body.positions().len(), body.triangles()[5]), (10, [5, 9, 6]));
    assert_eq!([body.positions()[4], body.positions()[9]], [[0.25, 1.0, 7.0], [0.25, 7.0, 7.0]]);

    let model = model.with("/scene", Value::Null).with("/scenes", json!([]));
    assert_eq!(model.body().positions().len(), 15);
    assert_flap("a.glb", model.with("/nodes", json!([])).glb());
    assert_eq!(
        [4, 9].map(|vertex| instanced().body().positions()[vertex]),
        [[0.5, -0.25, 3.0], [9.0, 0.5, 5.0]]
    );
}

#[test]
fn a_mirrored_copy_keeps_its_outside() {
    let mirrored = |scale: Value| Model::flap().with("/nodes/0/scale", scale).body().triangles()[0];
    assert_eq!([json!([-1, 1, 1]), json!([-1, -1, 1])].map(mirrored), [[0, 2, 1], [0, 1, 2]]);
}

#[test]
fn a_far_translation_keeps_its_digits() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.glb");
    std::fs::write(&path, Model::flap().with("/nodes/0/translation", json!([0, 5_600_000.125, 0])).glb())
        .unwrap();
    let body = Reader::new().origin([0.0, 5_600_000.0, 0.0]).body(path).unwrap();
    assert!(body.gained_digits() && body.positions()[4] == [0.5, -0.125, 2.0]);
}

#[test]
fn each_mode_joins_its_vertices() {
    let in_mode = |mode: u32| {
        let model = Model::flap().with("/accessors/0/count", json!(4));
        model.with("/meshes/0/primitives", json!([{"attributes": {"POSITION": 0}, "mode": mode}])).body()
    };
    assert_eq!(in_mode(0).kind(), BodyKind::Particles);
    assert_eq!(in_mode(1).segments(), [[0, 1], [2, 3]]);
    assert_eq!(in_mode(2).segments(), [[0, 1], [1, 2], [2, 3], [3, 0]]);
    assert_eq!(in_mode(3).segments(), [[0, 1], [1, 2], [2, 3]]);
    assert_eq!(in_mode(5).triangles(), [[0, 1, 2], [2, 1, 3]]);
    assert_eq!(in_mode(6).triangles(), [[0, 1, 2], [0, 2, 3]]);
}

#[test]
fn primitives_with_the_same_positions_share_their_vertices() {
    let mut model = Model::flap().with("/accessors/1/count", json!(6));
    let flap = model.accessor("SCALAR", 5121, 3, [0, 4, 1]);
    let primitives = [1, flap].map(|indices| json!({"attributes": {"POSITION": 0}, "indices": indices}));
    assert_flap("a.glb", model.with("/meshes/0/primitives", json!(primitives)).glb());
}

#[test]
fn positions_may_be_interleaved_and_quantised() {
    let mut model = Model::flap();
    let quantised = model.accessor("VEC3", 5120, 2, [9, 127, 0, 128, 9, 0, 129, 127]);
    model.json["bufferViews"][quantised]["byteStride"] = json!(4);
    model.json["accessors"][quantised]["byteOffset"] = json!(1);
    let model =
        model.with("/meshes/0/primitives", json!([{"attributes": {"POSITION": quantised}, "mode": 0}]));
    assert_eq!(model.body().positions(), [[127.0, 0.0, -128.0], [0.0, -127.0, 127.0]]);
    let normalised = model.with("/accessors/2/normalized", json!(true));
    assert_eq!(normalised.body().positions(), [[1.0, 0.0, -1.0], [0.0, -1.0, 1.0]]);
}

#[test]
fn morph_targets_and_skins_give_the_shape_at_rest() {
    for (model, last) in [
        (morphed(), [0.5, -0.25, 4.0]),
        (morphed().with("/nodes/0/weights", json!([1])), [0.5, -0.25, 6.0]),
        (skinned(), [3.5, -0.25, 2.0]),
    ] {
        assert_eq!(model.body().positions(), [&POSITIONS[..4], &[last]].concat());
    }
}

#[test]
fn malformed_and_compressed_files_are_refused() {
    for (pointer, value, cause) in [
        ("/asset/version", json!("1.0"), "glTF 1.0 is not read"),
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "needs KHR_draco_mesh_compression"),
        ("/extensionsRequired", json!(["EXT_meshopt_compression"]), "export it without compression"),
        ("/scene", json!(1), "scene 1 is out of range"),
        ("/scenes/0/nodes", json!([]), "holds no vertex"),
        ("/nodes/0/children", json!([0]), "a cycle"),
        ("/nodes", json!([{"children": [1, 1]}, {"mesh": 0}]), "node 1 is reached twice"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessor 9 is out of range"),
        ("/accessors/0/bufferView", Value::Null, "has no data"),
        ("/accessors/0/type", json!("VEC2"), "must be VEC3"),
        ("/accessors/0/count", json!(u64::MAX), "do not fit"),
        ("/accessors/0/count", json!(4), "vertex 4 is out of range"),
        ("/accessors/1/count", json!(8), "8 indices make no primitive"),
        ("/bufferViews/0/byteStride", json!(4), "do not fit"),
        ("/bufferViews/0/byteLength", json!(u64::MAX), "the buffer is cut short"),
    ] {
        assert_refused("a.glb", Model::flap().with(pointer, value).glb(), None, cause);
    }
    let mut glb = Model::flap().glb();
    assert_refused("a.glb", &glb[..glb.len() - 1], None, "cut short");
    glb[8..12].fill(0);
    assert_refused("a.glb", glb, None, "cut short");
    assert_refused("a.gltf", "{\n\"nodes\": [\n{\"mesh\": -1}]}", Some(3), "not valid glTF");
    assert_refused("a.gltf", r#"{"nodes": {}, "asset": {"version": "1.0"}}"#, None, "glTF 1.0 is not read");
}

#[test]
fn a_small_file_cannot_ask_for_a_huge_scene() {
    let limit = "limit of 64 MiB plus 200 times its size";
    assert_refused("a.glb", morphed().with("/accessors/3/count", json!(1u64 << 40)).glb(), None, limit);
    // 100,000 copies of 100,000 vertices.
    let mut model = Model::flap();
    let many = model.accessor("VEC3", 5121, 100_000, vec![0; 300_000]);
    let model = model
        .with("/meshes/0/primitives", json!([{"attributes": {"POSITION": many}, "mode": 0}]))
        .with("/nodes/0/extensions", json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": many}}}));
    assert_refused("a.glb", model.glb(), None, limit);
    assert_refused(
        "a.gltf",
        format!("{{\"nodes\":[{}", "{},".repeat(1 << 21)),
        None,
        "limit of 4194304 keys",
    );
}
