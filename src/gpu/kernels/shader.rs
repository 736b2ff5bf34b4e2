//! The preprocessor that puts a kernel's WGSL together.
//!
//! A line `#import folder/file` brings in `shaders/folder/file.wgsl`, once however often it is named. A
//! `{name}` in the path is filled in by the kernel's variant. WGSL needs no order among declarations, so the
//! files are simply joined, and an imported file may use the bindings of the kernel that imports it.

use std::fmt::Write;

use include_dir::{Dir, include_dir};

use super::constants;
use super::variants::Variant;

pub(super) static SHADERS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/shaders");

const IMPORT: &str = "#import ";

pub(super) struct Shader {
    file: &'static str,
    /// The declarations by which its variant differs from others.
    constants: String,
    placeholders: Vec<(&'static str, &'static str)>,
}

impl Shader {
    pub fn new(file: &'static str, workgroup: u32) -> Self {
        Self { file, constants: format!("const WORKGROUP: u32 = {workgroup};\n"), placeholders: Vec::new() }
    }

    pub fn with(self, field: &str, value: impl Variant) -> Self {
        value.specialise(field, self)
    }

    pub fn flag(mut self, name: &str, value: bool) -> Self {
        let _ = writeln!(self.constants, "const {name} = {value};");
        self
    }

    pub fn number(mut self, name: &str, value: u32) -> Self {
        let _ = writeln!(self.constants, "const {name} = {value}u;");
        self
    }

    /// Fills in a placeholder in the imports. The last value given holds.
    pub fn import(mut self, placeholder: &'static str, file: &'static str) -> Self {
        self.placeholders.insert(0, (placeholder, file));
        self
    }

    pub fn source(&self) -> String {
        let files = self.files();
        let code = files.iter().flat_map(|file| text(file).lines()).filter(|line| !line.starts_with(IMPORT));
        code.fold(constants::declarations() + &self.constants, |source, line| source + line + "\n")
    }

    /// The kernel's own file, and then all that it needs.
    pub fn files(&self) -> Vec<String> {
        let (mut files, mut next) = (vec![self.file.to_owned()], 0);
        while let Some(file) = files.get(next) {
            for import in self.imports(file) {
                if !files.contains(&import) {
                    files.push(import);
                }
            }
            next += 1;
        }
        files
    }

    pub fn imports(&self, file: &str) -> Vec<String> {
        let fill = |path: &str| {
            self.placeholders
                .iter()
                .fold(path.to_owned(), |path, (placeholder, file)| path.replace(placeholder, file))
        };
        text(file).lines().filter_map(|line| line.strip_prefix(IMPORT)).map(fill).collect()
    }
}

pub(super) fn text(file: &str) -> &'static str {
    let found = SHADERS.get_file(format!("{file}.wgsl")).and_then(include_dir::File::contents_utf8);
    // The tests compose every kernel.
    found.unwrap_or_else(|| panic!("there is no shader {file}"))
}
