#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tangency_fuzz::read("input.gltf", bytes));
