//! Loads a glTF file's buffers: from its binary chunk, from data URIs, or from files in its own folder.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::percent_decode_str;

use super::schema::{Buffer, item};
use crate::io::error::{Fault, filled};
use crate::io::expansion::Budget;
use crate::io::{decode, text};

pub(super) struct Buffers<'a> {
    described: &'a [Buffer],
    chunk: Option<&'a [u8]>,
    /// Of the glTF file.
    path: &'a Path,
    loaded: HashMap<usize, Cow<'a, [u8]>>,
    opened: HashSet<PathBuf>,
    budget: Budget,
}

impl<'a> Buffers<'a> {
    pub fn new(described: &'a [Buffer], chunk: Option<&'a [u8]>, path: &'a Path, budget: Budget) -> Self {
        Self { described, chunk, path, loaded: HashMap::new(), opened: HashSet::new(), budget }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        Ok(self.budget.spend(bytes as u64, "export it with its instances made real")?)
    }

    /// Each is loaded when it is first used.
    pub fn get(&mut self, index: usize) -> Result<&[u8], Fault> {
        if !self.loaded.contains_key(&index) {
            let buffer = item(self.described, index, "buffer")?;
            let bytes =
                self.load(buffer, index).map_err(|fault| fault.within(format_args!("buffer {index}")))?;
            self.loaded.insert(index, bytes);
        }
        Ok(&self.loaded[&index])
    }

    fn load(&mut self, Buffer { uri, byte_length }: &Buffer, index: usize) -> Result<Cow<'a, [u8]>, Fault> {
        if uri.is_empty() {
            let chunk = self.chunk.filter(|_| index == 0);
            return chunk
                .map(Cow::from)
                .ok_or_else(|| Fault::new("it has neither a URI nor a GLB file's binary chunk"));
        }
        if let Some(data) = uri.strip_prefix("data:") {
            return embedded(data).map(Cow::from);
        }
        let mut read = || {
            let path = within_folder(uri, self.path)?;
            let file = File::open(&path)?;
            let len = file.metadata()?.len().min(*byte_length);
            // Any number of buffers may name one file.
            if self.opened.insert(path) {
                self.budget.add_stored(len);
            }
            self.spend(len as usize)?;
            let mut bytes = filled(0, len as usize)?;
            (&file).read_exact(&mut bytes)?;
            Ok(bytes.into())
        };
        read().map_err(|fault: Fault| fault.within(format_args!("{:?}", text::excerpt(uri))))
    }
}

fn embedded(data: &str) -> Result<Vec<u8>, Fault> {
    let invalid = || Fault::new("its data URI is not valid base64");
    let letters = data.split_once(";base64,").ok_or_else(invalid)?.1.trim_end_matches('=');
    let mut bytes = filled(0, base64::decoded_len_estimate(letters.len()))?;
    let len = BASE64_STANDARD_NO_PAD.decode_slice(letters, &mut bytes).map_err(|_| invalid())?;
    bytes.truncate(len);
    Ok(bytes)
}

/// The ordinary file that a URI names in or under the folder of `referrer`, with every link resolved.
fn within_folder(uri: &str, referrer: &Path) -> Result<PathBuf, Fault> {
    const MAX_URI: usize = 1 << 12;
    let outside =
        || Fault::new("only files in the glTF file's own folder are opened, and no URL: copy the data there");
    if uri.len() > MAX_URI {
        return Err(Fault::new(format!("the name is longer than the limit of {MAX_URI} bytes")));
    }
    let name = decode::bytes(&percent_decode_str(uri).collect::<Vec<_>>())?.replace('\\', "/");
    // This comes before any look at the disk, so that no error tells what exists elsewhere.
    let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if name.contains(':') || !Path::new(&name).components().all(stays_inside) {
        return Err(outside());
    }
    let folder = referrer.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = folder.canonicalize()?;
    let path = folder.join(name).canonicalize()?;
    if !path.starts_with(folder) {
        return Err(outside());
    }
    // Opening a pipe would wait for ever.
    if !path.is_file() {
        return Err(io::Error::other("it is not an ordinary file").into());
    }
    Ok(path)
}
